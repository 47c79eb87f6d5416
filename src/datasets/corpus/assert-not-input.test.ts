import { readFileSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import { expect, it } from 'vitest';
import { datasetConflicts, writeInstances } from '../index.js';
import { bigVul, csv, file } from '../testing/tables.js';

it.each([writeInstances, datasetConflicts])('%o does not write over its input', async (write) => {
  const texts = [csv([bigVul(1, 1)]), 'commit_id,repo_url\nc0ffee1,https://github.com/acme/tool\n'];
  const files = texts.map((text) => file('table.csv', text));
  for (const path of files) {
    await expect(write({ files, out: relative('.', path) })).rejects.toThrow(`${path} would be replaced`);
    await expect(write({ files, out: dirname(path) })).rejects.toThrow('this is a folder');
  }
  expect(files.map((path) => readFileSync(path, 'utf8'))).toEqual(texts);
});
