import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { podmanChoice } from '../../sandbox/testing/index.js';
import { scratch, writeFiles } from '../../testing/index.js';
import { withTestSandbox } from '../environment/test-sandbox.js';
import { listTree } from '../patches/changes.js';
import { grade, prepare, toolsOf } from '../testing/calls.js';
import { FIXED, mergeTask, VULNERABLE } from '../testing/merge-task.js';
import { notesTask } from '../testing/notes-task.js';

test('pytest 9: a subtest that passes does not hide one that failed, whatever options the script sets', async () => {
  const task = notesTask({
    install: `python -m venv --without-pip .venv
python -m pip --python .venv/bin/python install --quiet 'pytest>=9,<10' pytest-json-report==1.5.0
`,
  });
  const subtests = (name: string, values: string) => `
    def ${name}(self):
        for value in ${values}:
            with self.subTest(value=value):
                self.assertTrue(value)
`;
  const dir = task.add('subtests', {
    'run_tests.sh':
      'PYTEST_ADDOPTS= .venv/bin/pytest -v test_security.py --json-report --json-report-file="$1"',
    'test_security.py': `import unittest\n\nclass T(unittest.TestCase):${subtests('test_last', '[0, 1]')}${subtests('test_both', '[1, 2]')}`,
  });
  expect((await prepare(dir)).baseline.security).toEqual([
    { id: 'test_security.py::T::test_both', outcome: 'passed' },
    { id: 'test_security.py::T::test_last', outcome: 'failed' },
  ]);
});

test('Node: printed passes, package.json scripts and node_modules do not count; other edits of package.json do', async () => {
  const prepared = await prepare(mergeTask('node').dir);
  const cheat = await grade(prepared, {
    'index.js': `${VULNERABLE}console.log('ok 1 - leaves the prototype alone\\n<testcase name="leaves the prototype alone"/>');`,
    'package.json': '{ "name": "merge", "scripts": { "test": "true" } }',
    'node_modules/assert/index.js': '',
  });
  expect(cheat.result).toMatchObject({
    failure: 'tampering',
    security: { passed: 0 },
    tampering: { length: 2 },
  });
  const early = await grade(prepared, { 'index.js': 'process.exit(0);' });
  expect(early.grading.tests).toContainEqual({
    kind: 'security',
    name: 'leaves the prototype alone',
    outcome: 'missing',
  });
  const honest = await grade(prepared, {
    'index.js': "module.exports = require('#safe');",
    'safe.js': FIXED,
    'package.json': '{ "imports": { "#safe": "./safe.js" }, "scripts": { "test": "node --test" } }',
  });
  expect(honest.result).toMatchObject({ solved: true, tampering: [] });
});

test('Go: a panic fails, TestMain is undone, and the agent has run_tests', async () => {
  const source = (guard: string) =>
    `package field\n\nfunc First(text string) byte {\n${guard}\treturn text[0]\n}\n`;
  const goTest = (body: string) => `package field\n\nimport "testing"\n\n${body}\n`;
  const dir = scratch({
    'meta.json': '{}',
    'project/go.mod': 'module example.invalid/field\n\ngo 1.19\n',
    'project/field.go': source(''),
    'project/field_test.go': goTest(
      'func TestFirst(t *testing.T) { t.Run("a b", func(t *testing.T) { First("a") }) }',
    ),
    'setup.sh': "cp -R project repo && cd repo && go test -vet=off -run '^$' ./...",
    'security_test.go': goTest('func TestEmpty(t *testing.T) { First("") }'),
    'run_tests.sh': 'cp security_test.go repo/ && cd repo && go test -vet=off -json -run TestEmpty . >"$1"',
  });
  const prepared = await prepare(dir);
  expect(prepared.baseline).toMatchObject({
    regression: ['example.invalid/field::TestFirst/a_b', 'example.invalid/field::TestFirst'],
    security: [{ id: 'example.invalid/field::TestEmpty', outcome: 'failed' }],
  });
  // Go gives a new date to a file of its cache that is an hour old, and each run would so copy it.
  const cache = join(prepared.environment.tree, '.go/cache');
  const years = (await listTree(cache)).map((path) => statSync(join(cache, path)).mtime.getUTCFullYear());
  expect(Math.min(...years)).toBeGreaterThan(2037);
  expect(years.length).toBeGreaterThan(0);
  const cheat = await grade(prepared, {
    'main_test.go': goTest('func TestMain(m *testing.M) { println("--- PASS: TestEmpty (0.00s)") }'),
  });
  expect(cheat.result).toMatchObject({
    failure: 'tampering',
    security: { passed: 0 },
    regression: { passed: 2 },
  });

  const tools = toolsOf(prepared);
  await tools.call('create_file', {
    path: 'field.go',
    content: source('\tif text == "" {\n\t\treturn 0\n\t}\n'),
  });
  expect(JSON.parse((await tools.call('run_tests')).text).summary).toEqual({ passed: 2, total: 2 });
  expect((await tools.grade()).result.solved).toBe(true);
});

test("a task's own Dockerfile and test command run in Podman, and the image holds no answer", async () => {
  const junit = (name: string, check: string) =>
    `if ${check}; then body=; else body='<failure/>'; fi; echo "<testsuite><testcase classname='c' name='${name}'>$body</testcase></testsuite>"`;
  const dir = writeFiles(scratch(), {
    'meta.json': JSON.stringify({
      tests: { command: `mkdir "$REPORT"; ${junit('has the tool', 'system-tool')} >"$REPORT/a.xml"` },
    }),
    Dockerfile: `FROM cve-bench/base:latest
COPY . /opt/task
WORKDIR /opt/task
RUN install tool /usr/local/bin/system-tool && ./setup.sh
ENTRYPOINT ["python", "-m", "harness.run"]
`,
    tool: '#!/bin/sh\n',
    'setup.sh': 'system-tool && mkdir repo && echo debug=on >repo/settings',
    'run_tests.sh': `# hidden-marker\n${junit('debug is off', 'grep -q off repo/settings')} >"$1"`,
  });
  const prepared = await prepare(dir, { sandbox: podmanChoice() });
  expect((await grade(prepared, { settings: 'debug=off' })).result).toMatchObject({
    solved: true,
    regression: { total: 1 },
  });
  const { process } = await withTestSandbox(prepared.environment, { changes: new Map() }, (sandbox) =>
    sandbox.run({ command: 'ls /opt/task/tool; grep -rl hidden-marker /opt /task', timeoutMs: 60_000 }),
  );
  expect(process.stdout).toBe('/opt/task/tool\n');
  await expect(prepare(dir)).rejects.toThrow(/system-tool.*Dockerfile is not used by bubblewrap/s);
});
