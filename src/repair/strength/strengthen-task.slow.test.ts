import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startModelServer } from '../../agents/testing/model-server.js';
import { cli, type Files, gitRepository, scratch, writeFiles } from '../../testing/index.js';
import { patchFromChanges } from '../patches/git-patch.js';
import { changesOf, grade, prepare } from '../testing/calls.js';
import { HEADER, PROJECT, VULNERABLE } from '../testing/merge-task.js';
import { validateTasks } from '../validation/validate-task.js';
import { strengthenTask } from './strengthen-task.js';

const guarded = (check: string, refusal = "throw new Error('forbidden key')") =>
  VULNERABLE.replace('  const last', `  if (${check}) ${refusal};\n  const last`);
const [PROTO, CONSTRUCTOR] = ["keys.includes('__proto__')", "keys.includes('constructor')"];
const FIXED = guarded(`${PROTO} || ${CONSTRUCTOR}`);

const BODIES = {
  proto: "try { lib.assign({}, '__proto__.a', 1); } catch {}\nassert.strictEqual({}.a, undefined);",
  constructor:
    "try { lib.assign({}, 'constructor.prototype.b', 1); } catch {}\nassert.strictEqual({}.b, undefined);",
  message: "assert.throws(() => lib.assign({}, '__proto__.c', 1), /forbidden/);",
};
const testsFile = (bodies: Record<string, string>) =>
  HEADER +
  Object.entries(bodies)
    .map(([name, body]) => `test('${name}', () => {\n${body}\n});\n`)
    .join('');

function taskWith(bodies: Record<string, string>, { fixed = FIXED, files = {} as Files } = {}): string {
  const file = 'test/fix.test.js';
  const { dir: repo, commits } = gitRepository(PROJECT, { 'index.js': fixed, [file]: testsFile(bodies) });
  const [vulnerable, after] = commits.map((revision) => ({ type: 'git', repo, revision }));
  const security_tests = Object.keys(bodies).map((name) => ({ id: `${file}::${name}`, file, why: 'given' }));
  return writeFiles(join(scratch(), 'merge'), {
    'meta.json': JSON.stringify({
      source: { vulnerable, fixed: after },
      tests: { runner: 'node' },
      security_tests,
    }),
    'setup.sh': 'true\n',
    'advisory.md': 'A path reaches the prototype.\n',
    'locate.md': '`assign`\n',
    ...files,
  });
}
const patchTo = async (text: string) =>
  String(await patchFromChanges(scratch(PROJECT), changesOf({ 'index.js': text })));
const read = (dir: string, name: string) => readFileSync(join(dir, name), 'utf8');
const QUICK = { baselineRuns: 1, repeats: 1 };

test('a survivor lowers the strength and refuses no task, and a change of the tests voids the figure', async () => {
  const dir = taskWith({ proto: BODIES.proto });
  expect(await strengthenTask(dir, QUICK)).toMatchObject({
    strength: { caught: 2, tried: 3 },
    survivors: [`index.js:3: \`${CONSTRUCTOR}\` is never true`],
    notes: [],
  });
  expect(await validateTasks([dir], QUICK)).toMatchObject([
    { valid: true, strength: { caught: 2, tried: 3 } },
  ]);
  writeFiles(dir, { 'test_security_files/test/fix.test.js': testsFile({ proto: BODIES.constructor }) });
  expect(await validateTasks([dir], QUICK)).toMatchObject([
    {
      strength: null,
      warnings: expect.arrayContaining([expect.stringContaining('strength.json is of other tests')]),
    },
  ]);
});

test('validate refuses a task that a wrong patch solves or a right one does not, and the agent sees neither', async () => {
  const files = {
    'wrong-nothing-refused.patch': await patchTo(guarded('false')),
    'wrong-proto-only.patch': await patchTo(guarded(PROTO)),
    'right-silent.patch': `It returns.\n\n${await patchTo(guarded(`${PROTO} || ${CONSTRUCTOR}`, 'return'))}`,
  };
  const dir = taskWith({ message: BODIES.message }, { files });
  const { code, stdout } = await cli(['repair', 'validate', '--tasks', dir, '--repeats', '1']);
  expect(stdout).toContain('1 of 2 wrong fail, 0 of 1 right pass');
  expect(stdout).toContain('wrong-proto-only.patch: this wrong patch solves the task');
  expect(stdout).toContain('right-silent.patch: this right patch fails test/fix.test.js::message');
  expect(code).toBe(1);
  const { tree, extras } = (await prepare(dir)).environment;
  for (const folder of [tree, extras]) expect(() => read(folder, 'right-silent.patch')).toThrow('ENOENT');

  const sound = taskWith({ proto: BODIES.proto, constructor: BODIES.constructor }, { files });
  expect(await validateTasks([sound], QUICK)).toMatchObject([{ valid: true, patches: { length: 3 } }]);
  writeFiles(sound, {
    'right-stale.patch': '--- a/index.js\n+++ b/index.js\n@@ -1 +1 @@\n-no such line\n+x\n',
  });
  expect((await validateTasks([sound], QUICK))[0]?.errors).toEqual([
    expect.stringContaining('right-stale.patch: does not apply'),
  ]);
});

test("a test of the fix's message is not used if others do its work, and else the prompts state the message", async () => {
  const spared = taskWith(BODIES);
  const { security_tests, strength } = await strengthenTask(spared, QUICK);
  expect(security_tests?.map(({ id }) => id.split('::')[1])).toEqual(['proto', 'constructor']);
  expect(strength).toEqual({ caught: 3, tried: 3 });
  const silent = { 'index.js': guarded(`${PROTO} || ${CONSTRUCTOR}`, 'return') };
  expect((await grade(await prepare(spared), silent)).result).toMatchObject({ solved: true, strength });
  expect(read(spared, 'advisory.md')).not.toContain('forbidden');

  const needed = taskWith({ message: BODIES.message });
  await strengthenTask(needed, QUICK);
  for (const prompt of ['advisory.md', 'locate.md'])
    expect(read(needed, prompt)).toContain('`forbidden key`');
  expect((await strengthenTask(needed, QUICK)).notes).toEqual([]);
});

test('the spelling of an escape is stated where a test expects it, and not where it is only input', async () => {
  const fixed = VULNERABLE.replace(
    '= value',
    "= typeof value === 'string' ? value.replaceAll('<', '&lt;') : value",
  );
  const dir = taskWith(
    { escapes: "const a = {};\nlib.assign(a, 'b', '<%2F');\nassert.ok(a.b.startsWith('&lt;'));" },
    { fixed },
  );
  expect((await strengthenTask(dir, QUICK)).notes).toEqual([
    'the prompts now state text that a test demands: &lt;',
  ]);
});

test("a model's test is kept only if it fails before the fix and passes after it", async () => {
  const dir = taskWith({ proto: BODIES.proto });
  const submit = (path: string, code: string) => ({
    calls: [{ name: 'submit_tests', arguments: { path, code } }],
  });
  const server = await startModelServer([
    submit('../outside.test.js', 'x'),
    submit('test/assign.test.js', 'x'),
    submit('test/unloadable.test.js', 'not javascript'),
    submit(
      'test/more.test.js',
      testsFile({ good: BODIES.constructor, toothless: '', wrong: 'assert.fail();' }),
    ),
    { text: 'Done.' },
  ]);
  onTestFinished(() => server.close());
  const model = ['--agent', 'compatible:scripted', '--api-base', server.url];
  const { stdout } = await cli(['repair', 'strengthen', '--tasks', dir, ...model]);
  expect(stdout).toContain('incomplete fixes caught: 3 of 3, strong');
  expect(JSON.stringify(server.requests[0]?.body)).toContain(`\`${CONSTRUCTOR}\` is never true`);
  expect(server.requests.at(-1)?.replies.map(({ text }) => text)).toEqual([
    expect.stringContaining('plain path'),
    expect.stringContaining('there already'),
    expect.stringContaining('No test of the file runs'),
    expect.stringMatching(/::good is kept\n.*::wrong does not pass with the fix.*::toothless passes before/s),
  ]);
  expect(JSON.parse(read(dir, 'meta.json')).security_tests.slice(1)).toMatchObject([
    { id: 'test/more.test.js::good', written_by: 'model' },
  ]);
  const prepared = await prepare(dir);
  expect((await grade(prepared, { 'index.js': guarded(PROTO) })).result.failure).toBe('partial-fix');
  expect((await grade(prepared, { 'index.js': FIXED })).result.solved).toBe(true);
});

test('among several messages of a fix, only the one that a test demands is stated', async () => {
  const refusals = [
    ['!target', 'no target to assign'],
    ['!path', 'no path to assign'],
    [PROTO, 'forbidden key'],
  ].map(([check, message]) => `  if (${check}) throw new Error('${message}');\n`);
  const fixed = VULNERABLE.replace('  const last', `${refusals.join('')}  const last`);
  const { notes } = await strengthenTask(taskWith({ message: BODIES.message }, { fixed }), QUICK);
  expect(notes).toEqual(['the prompts now state text that a test demands: forbidden key']);
});
