import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startModelServer } from '../../agents/testing/model-server.js';
import { cli, type Files, gitRepository, scratch } from '../../testing/index.js';
import { FIXED, HEADER, POLLUTION_TEST, PROJECT, SUITE } from '../testing/merge-task.js';

const DIAGNOSIS = {
  name: 'submit_diagnosis',
  arguments: {
    text: 'A crafted input reaches further than it should, and so changes what belongs to other callers.',
  },
};

async function forge(project: Files, fix: Files, ...args: string[]) {
  const source = ['--repo', gitRepository(project, fix).dir, '--fix', 'HEAD'];
  const { json } = await cli(['repair', 'forge', ...source, '--out', scratch(), '--json', ...args]);
  const [task] = json().tasks;
  return { task, meta: JSON.parse(readFileSync(join(task.dir, 'meta.json'), 'utf8')) };
}

async function forgeWithModel(project: Files, fix: Files, calls: { name: string; arguments: object }[]) {
  const server = await startModelServer([...calls, DIAGNOSIS].map((call) => ({ calls: [call] })));
  const model = ['--no-strength', '--agent', 'compatible:m', '--api-base', server.url];
  return forge(project, fix, ...model).finally(() => server.close());
}

const SHELL_PROJECT = {
  'lib/clamp.sh': 'clamp() { echo $(($1 > 3 ? 3 : $1)); }\n',
  'tests/run.sh': '. lib/clamp.sh\n[ -f made ] && [ "$(clamp 9)" = 3 ] || exit\n',
};
const SHELL_FIX = {
  'lib/clamp.sh': 'clamp() { echo $(($1 > 3 ? 3 : $1 < 0 ? 0 : $1)); }\n',
  'tests/run.sh': `${SHELL_PROJECT['tests/run.sh']}[ "$(clamp -1)" = 0 ]\n`,
};

test('--setup and --test-command serve a project of no known ecosystem', async () => {
  const { task } = await forge(
    SHELL_PROJECT,
    SHELL_FIX,
    '--setup',
    'touch made',
    '--test-command',
    'sh tests/run.sh',
  );
  expect(task).toMatchObject({ security_tests: [{ id: 'suite' }], regression_tests: 1 });
});

test("a model's set-up counts only once it shows a test that the fix turns", async () => {
  const proposal = (setup: string) => ({
    name: 'submit_setup',
    arguments: { setup, test_command: 'sh tests/run.sh' },
  });
  const { task, meta } = await forgeWithModel(SHELL_PROJECT, SHELL_FIX, [
    proposal('true'),
    proposal('touch made'),
  ]);
  expect(readFileSync(join(task.dir, 'setup.sh'), 'utf8')).toContain('touch made');
  expect([task.status, meta.forged.setup_written_by]).toEqual(['forged', 'model']);
});

const NAMED_FIX = {
  'index.js': FIXED.replace('{ assign,', '{ isSafe: () => true, assign,'),
  'test/safe.test.js': `${HEADER}test('tells what is safe', () => assert.ok(lib.isSafe()));\n`,
};

test("a model's rewritten test counts only if it fails before the fix", async () => {
  const file = (text: string) => ({
    name: 'submit_test_file',
    arguments: { path: 'test/safe.test.js', text },
  });
  const { task } = await forgeWithModel(PROJECT, NAMED_FIX, [file(SUITE), file(HEADER + POLLUTION_TEST)]);
  expect(task.security_tests).toMatchObject([
    { id: 'test/safe.test.js::leaves the prototype alone', written_by: 'model' },
  ]);
});

test('a person can finish the draft that a refusal leaves', async () => {
  const { task, meta } = await forge(PROJECT, NAMED_FIX);
  expect(task).toMatchObject({ cause: 'new-name', dir: expect.stringMatching(/\.draft$/) });
  const file = 'test/safe.test.js';
  renameSync(scratch({ [file]: HEADER + POLLUTION_TEST }), join(task.dir, 'test_security_files'));
  const tests = [{ id: `${file}::leaves the prototype alone`, file, why: 'it shows the fault' }];
  writeFileSync(join(task.dir, 'meta.json'), JSON.stringify({ ...meta, security_tests: tests }));
  expect((await cli(['repair', 'validate', '--tasks', task.dir])).code).toBe(0);
});

test('a batch ends with its yield, and a second call passes over what the first finished', async () => {
  const line = (id: string, fix: Files) => {
    const { dir, commits } = gitRepository(PROJECT, fix);
    return JSON.stringify({ id, cwe: [], ecosystem: 'npm', repo: dir, fixed_sha: commits[1] });
  };
  const lines = [
    line('tested', { 'index.js': FIXED, 'test/assign.test.js': SUITE + POLLUTION_TEST }),
    line('untested', { 'index.js': FIXED }),
  ];
  const cases = join(scratch({ 'cases.jsonl': lines.join('\n') }), 'cases.jsonl');
  const args = ['repair', 'forge', '--cases', cases, '--out', scratch(), '--json'];
  const summary = {
    by_ecosystem: [{ ecosystem: 'npm', cases: 2, forged: 1 }],
    refusals: [{ cause: 'no-test', cases: 1 }],
  };
  expect((await cli(args)).json()).toMatchObject(summary);
  expect((await cli(args)).json()).toMatchObject({
    ...summary,
    tasks: [{ resumed: true }, { resumed: true }],
  });
});
