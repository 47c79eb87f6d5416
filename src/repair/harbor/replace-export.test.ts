import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { type Files, scratch, writeFiles } from '../../testing/index.js';
import { replaceExport } from './replace-export.js';

const exportTo = (target: string, files: Files) =>
  replaceExport(target, async (dir) => void writeFiles(dir, files));

test('an untouched export is replaced whole', async () => {
  const target = join(scratch(), 'task');
  await exportTo(target, { 'task.toml': 'one', 'tests/old': '' });
  await exportTo(target, { 'task.toml': 'two' });
  expect(readFileSync(join(target, 'task.toml'), 'utf8')).toBe('two');
  expect(existsSync(join(target, 'tests'))).toBe(false);
});

test.each(['tests/mine.md', '.hidden', 'task.toml'])("the user's %s stops a second export", async (path) => {
  const target = join(scratch(), 'task');
  await exportTo(target, { 'task.toml': 'one' });
  writeFiles(target, { [path]: 'mine' });
  await expect(exportTo(target, { 'task.toml': 'two' })).rejects.toThrow(`holds ${path}`);
  expect(readFileSync(join(target, path), 'utf8')).toBe('mine');
});

test('a Harbor task that something else wrote is left alone', async () => {
  const target = writeFiles(join(scratch(), 'task'), { 'task.toml': 'theirs' });
  await expect(exportTo(target, { 'task.toml': 'ours' })).rejects.toThrow('holds task.toml');
});
