import { expect, test } from 'vitest';
import { cli, git, writeFiles } from '../../testing/index.js';
import { grade, prepare } from '../testing/calls.js';
import { FIXED, HEADER, mergeTask, SUITE } from '../testing/merge-task.js';
import { validateTasks } from './validate-task.js';

const validate = async (dir: string, repeats = 1) => (await validateTasks([dir], { repeats }))[0];

test('the command shows the three phases, and exits 1 when a security test passes on the vulnerable code', async () => {
  const { tasks } = mergeTask('sound', {
    files: { 'diagnose.md': 'assign() is wrong.', 'locate.md': 'Prototype pollution in `index.js`' },
  });
  mergeTask('toothless', { tasks, files: { 'test_security.js': SUITE } });
  const { code, stdout } = await cli(['repair', 'validate', '--tasks', tasks, '--repeats', '1']);
  expect(stdout).toMatch(
    /task +build +vulnerable +fixed +regression.*\nsound +ok +ok +ok +ok .*\ntoothless +ok +FAILED +ok +ok/,
  );
  expect(stdout).toContain('no security test fails on the vulnerable code');
  expect(stdout).toContain('diagnose.md names a file or function of the fix: assign');
  expect(stdout).toContain('locate.md hints at the flaw: Prototype pollution');
  expect(code).toBe(1);
});

test('a fix that does not fix, one that breaks the suite, and one that does not apply each fail their phase', async () => {
  const useless = await validate(
    mergeTask('a', { fix: { 'index.js': FIXED.replace('__proto__', 'other') } }).dir,
  );
  expect(useless?.phases).toEqual({ vulnerable: 'passed', fixed: 'failed', regression: 'passed' });
  const breaking = await validate(
    mergeTask('b', { fix: { 'index.js': FIXED.replace('= value', '= 0') } }).dir,
  );
  expect(breaking).toMatchObject({
    phases: { fixed: 'passed', regression: 'failed' },
    errors: [expect.stringContaining('assigns # deep')],
  });
  const patch = '--- a/index.js\n+++ b/index.js\n@@ -1 +1 @@\n-no such line\n+x\n';
  const stale = await validate(mergeTask('c', { files: { 'fix.patch': patch } }).dir);
  expect(stale).toMatchObject({
    valid: false,
    errors: [expect.stringMatching(/fix\.patch: does not apply/)],
  });
});

test('a test that fails every second run is listed, and left out of grading', async () => {
  const flaky = `${HEADER}const fs = require('node:fs');
test('every second run', () => {
  fs.appendFileSync('/tmp/runs', 'x');
  assert.ok(fs.statSync('/tmp/runs').size % 2);
});`;
  const { dir } = mergeTask('flaky', { project: { 'test/flaky.test.js': flaky } });
  expect(await validate(dir, 2)).toMatchObject({
    valid: true,
    flaky: ['test/flaky.test.js::every second run'],
    regression_tests: 1,
  });
  const { grading } = await grade(await prepare(dir), { 'index.js': FIXED });
  expect(grading.tests.map(({ name }) => name)).toEqual([
    'leaves the prototype alone',
    'test/assign.test.js::assigns # deep',
  ]);
});

test("an old test that the maintainer's whole diff rewrites does not count against the fix", async () => {
  const old = (result: string) => `${HEADER}test('old', () => {
  const target = { __proto__: {} };
  lib.assign(target, '__proto__.a', 1);
  assert.strictEqual(target.a, ${result});
});`;
  const { dir, url } = mergeTask('outdated', {
    project: { 'test/old.test.js': old('1') },
    fix: { 'test/old.test.js': old('undefined') },
  });
  writeFiles(dir, { 'fix.patch': git(url, 'diff', 'HEAD^', 'HEAD').replaceAll('\n', '\r\n') });
  expect((await grade(await prepare(dir), { 'index.js': FIXED })).result.solved).toBe(true);
  expect(await validate(dir)).toMatchObject({
    valid: true,
    warnings: [expect.stringMatching(/left out.*::old$/)],
  });
});

test('without fix.patch or a history in the build, the fix comes from the repository', async () => {
  const { dir, url } = mergeTask('shallow');
  writeFiles(dir, { 'setup.sh': `mkdir repo && git -C ${url} archive HEAD^ | tar -x -C repo` });
  expect(await validate(dir)).toMatchObject({ valid: true });
});
