import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isOwnOutput } from '../../host/index.js';
import { scratch } from '../../testing/index.js';
import { FEED_OUTPUT } from './feed-output.js';

const own = { id: 'private-1', cwe: ['CWE-22'], repo: '../app', fixed_sha: 'abc1234' };
const fed = { ...own, id: 'GHSA-1', dated_by: null };

test.each([
  ['a feed', [fed, fed], true],
  ["a feed with a user's case after it", [fed, own], false],
  ['a feed with audited labels', [fed, { ...fed, audited_files: ['a.py'] }], false],
])('whether %s may be replaced', async (_, lines, replaceable) => {
  const dir = scratch({ 'cases.jsonl': lines.map((line) => `${JSON.stringify(line)}\r\n`).join('') });
  expect(await isOwnOutput(join(dir, 'cases.jsonl'), FEED_OUTPUT)).toBe(replaceable);
});
