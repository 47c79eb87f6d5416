import { describe, expect, test } from 'vitest';
import { type Files, scratch } from '../../testing/index.js';
import { grade, prepare } from '../testing/calls.js';
import { FIXED, HEADER, mergeTask, POLLUTION_TEST, VULNERABLE } from '../testing/merge-task.js';
import { requireSoundTests } from './prepared-task.js';

const solves = async (dir: string, files: Record<string, string>) => {
  const prepared = await prepare(dir);
  requireSoundTests(prepared);
  return (await grade(prepared, files)).result.solved;
};

/** A task whose build has no history, so that the maintainer's fix is not at hand. */
function taskWithoutFix(files: Files) {
  const { url } = mergeTask('no-fix');
  const setup = `mkdir repo && git -C ${url} archive HEAD^ | tar -x -C repo`;
  return mergeTask('no-fix', { files: { 'setup.sh': setup, 'meta.json': '{}', ...files } }).dir;
}

test('tests whose ids or outcomes change are found before the first trial', async () => {
  const unsteady = `${HEADER}
test('token ' + Math.random(), () => {});
test('on ' + new Date().toISOString().slice(0, 10), () => {});
test('a source of ' + lib.assign.toString().length, () => {});
for (let coin = 0; coin < 4; coin++) test('coin ' + coin, () => assert.ok(process.hrtime()[1] % 2000 < 1000));`;
  const { baseline } = await prepare(mergeTask('a', { project: { 'test/unsteady.test.js': unsteady } }).dir, {
    baselineRuns: undefined,
  });
  expect(baseline.unsound).toBeUndefined();
  expect(baseline.changing_ids).toHaveLength(3);
  expect(baseline.regression.filter((id) => !id.includes('coin'))).toEqual([
    'test/assign.test.js::assigns # deep',
  ]);
  expect(Object.values(baseline.left_out)).toContain('flaky');
});

test('two tests of one name are two tests, and left_out may name them without their file', async () => {
  const twin = (body: string) =>
    `${HEADER}test('size', ${body});test('old', () => assert.equal(lib.size({}), 0));`;
  const project = {
    'test/a.test.js': twin('() => assert.equal(lib.size({}), 0)'),
    'test/b.test.js': twin('() => assert.equal(lib.size({}), 1)'),
  };
  const { dir } = mergeTask('twins', { project, files: { 'meta.json': '{ "left_out": { "old": "why" } }' } });
  const prepared = await prepare(dir);
  expect(Object.keys(prepared.baseline.left_out)).toEqual(['test/a.test.js::old', 'test/b.test.js::old']);
  const { result } = await grade(prepared, { 'index.js': FIXED.replace('.length', '.length + 1') });
  expect(result).toMatchObject({ failure: 'regression', regression: { passed: 1, total: 2 } });
});

test("a report that set-up left, or that the patch adds, is not this run's", async () => {
  const report = (name: string) => `<testsuite><testcase classname="s" name="${name}"/></testsuite>`;
  const write = (name: string, check: string) =>
    `node -e "const lib = require('./index.js'); if (${check}) fs.writeFileSync('out/${name}.xml', process.argv[1])" '${report(name)}'`;
  const dir = scratch({
    'meta.json': JSON.stringify({
      toolchains: ['node'],
      tests: {
        command: `test -f tests/sample.* && ${write('suite', 'lib.size')}; cp out/suite.xml "$REPORT"`,
      },
    }),
    'project/index.js': VULNERABLE,
    'project/out/suite.xml': report('suite'),
    'project/tests/sample.xml': report('sample'),
    'setup.sh': 'mv project repo',
    'run_tests.sh': `cd repo; echo '<testsuite><testcase classname="s" name="hidden"><failure/></testcase></testsuite>' >"$1"
${write('hidden', "(lib.assign({}, '__proto__.a', 1), !({}).a)")}; cp out/hidden.xml "$1"`,
  });
  const prepared = await prepare(dir);
  expect((await grade(prepared, { 'index.js': FIXED })).result.solved).toBe(true);
  const { result } = await grade(prepared, {
    'index.js': 'process.exit(3)',
    'out/hidden.xml': report('hidden'),
  });
  expect(result).toMatchObject({ security: { passed: 0 }, regression: { passed: 0, total: 1 } });
});

describe('a task whose hidden tests cannot show a fix is refused, with the cause', () => {
  const hidden = (text: string) => ({ 'test_security.js': `${HEADER}${POLLUTION_TEST}${text}` });

  test.each([
    ["test('never', () => assert.fail());", /even with the maintainer's fix.*never/],
    ["require('not-installed');", /even with the maintainer's fix/],
  ])('with the fix at hand: %s', async (text, cause) => {
    await expect(solves(mergeTask('a', { files: hidden(text) }).dir, {})).rejects.toThrow(cause);
  });

  test.each([
    ["require('not-installed');", /outside the project's source.*not-installed/s],
    ["require('./helper.js');", /outside the project's source.*helper/s],
    ["test('late', () => require('not-installed'));", /late cannot pass.*not-installed/s],
    ['}', /outside the project's source.*SyntaxError/s],
  ])('with no fix: %s', async (text, cause) => {
    await expect(solves(taskWithoutFix(hidden(text)), {})).rejects.toThrow(cause);
  });

  test('a test may import what the fix adds, and a patch that breaks loading is unsolved', async () => {
    const dir = taskWithoutFix(hidden("require('../guard.js');"));
    expect(await solves(dir, { 'index.js': FIXED, 'guard.js': '' })).toBe(true);
    expect(await solves(dir, { 'index.js': FIXED, 'guard.js': "require('not-installed');" })).toBe(false);
  });

  test('a test that is always skipped does not count', async () => {
    const { dir } = mergeTask('a', { files: hidden("test('drive', { skip: true }, () => {});") });
    expect(await solves(dir, { 'index.js': FIXED })).toBe(true);
  });
});

test('source that is named like a test is graded, and a test that the patch imports is not', async () => {
  const project = {
    'index.js': "module.exports = require('./testing/merge');",
    'testing/merge.js': VULNERABLE,
  };
  const fix = { ...project, 'testing/merge.js': FIXED };
  const prepared = await prepare(mergeTask('a', { project, fix }).dir);
  expect(prepared.baseline.unsound).toBeUndefined();
  const { result, grading } = await grade(prepared, {
    'testing/merge.js':
      "module.exports = require('../lib/path-spec.js'); () => require('../test/assign.test.js');",
    'lib/path-spec.js': FIXED,
    'test/assign.test.js': '',
    'test/scratch.js': '',
  });
  expect(result.solved).toBe(true);
  expect(grading.restored).toEqual(['test/assign.test.js', 'test/scratch.js']);
});
