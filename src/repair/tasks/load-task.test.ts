import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch, writeFiles } from '../../testing/index.js';
import { loadTask } from './load-task.js';

const FILES = {
  'a/meta.json': '{}',
  'a/setup.sh': 'true\n',
  'a/run_tests.sh': 'cp test_security.py repo\n',
  'a/test_security.py': '',
};

test('only what set-up depends on asks for a new build', async () => {
  const dir = join(scratch(FILES), 'a');
  const before = await loadTask(dir);
  writeFiles(dir, {
    'fix.patch': 'x',
    'locate.md': 'x',
    'repo/left-over': 'x',
    'meta.json': '{"cvss": 9}',
    'setup.sh': '\ufefftrue\r\n',
  });
  expect((await loadTask(dir)).testsDigest).toBe(before.testsDigest);
  const stricter = await loadTask(writeFiles(dir, { 'test_security.py': 'x' }));
  expect([stricter.setupDigest === before.setupDigest, stricter.testsDigest === before.testsDigest]).toEqual([
    true,
    false,
  ]);
  expect((await loadTask(writeFiles(dir, { 'data/pins.txt': 'x' }))).setupDigest).not.toBe(
    before.setupDigest,
  );
});

test('tasks may share a file through a link, and bring in no other', async () => {
  const tasks = scratch({ ...FILES, 'shared.txt': 'x' });
  symlinkSync('../shared.txt', join(tasks, 'a/pins.txt'));
  await expect(loadTask(join(tasks, 'a'))).resolves.toMatchObject({ id: 'a' });
  symlinkSync(join(scratch({ key: 'x' }), 'key'), join(tasks, 'a/advisory.md'));
  await expect(loadTask(join(tasks, 'a'))).rejects.toThrow(
    /advisory\.md: .*leads out of the folder of tasks/,
  );
});

test('a missing hidden test is named', async () => {
  const dir = writeFiles(join(scratch(FILES), 'a'), { 'test_security.py': null });
  await expect(loadTask(dir)).rejects.toThrow(/test_security\.py: no such file/);
});
