import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli, type Files, gitRepository, scratch } from '../../testing/index.js';

// Model-written projects. In each, `clamp` lets a negative index through until the fix.

async function forge(project: Files, fix: Files) {
  const out = scratch();
  const { dir } = gitRepository(project, fix);
  const source = ['--repo', dir, '--fix', 'HEAD'];
  const { json } = await cli(['repair', 'forge', ...source, '--no-strength', '--out', out, '--json']);
  const [task] = json().tasks;
  expect(task.reason).toBeUndefined();
  const { tests } = JSON.parse(readFileSync(join(task.dir, 'meta.json'), 'utf8'));
  const ids = (listed: { id: string }[]) => listed.map(({ id }) => id);
  return {
    out,
    runner: tests.runner,
    kept: ids(task.security_tests),
    rejected: ids(task.rejected_tests),
    regression: task.regression_tests,
  };
}

/** Whether the oracle solves the one task of a folder, and whether no change does. */
async function solved(tasks: string) {
  const agents = ['--agent', 'baseline:oracle', 'baseline:abstain', '--prompt-type', 'locate'];
  const { json } = await cli(['repair', 'run', '--tasks', tasks, '--json', ...agents]);
  return json().agents.map((agent: { solved: number; scored: number }) => `${agent.solved}/${agent.scored}`);
}

const script = (body: string) => `module.exports = (index) => ${body};\n`;
const [LOOSE, TIGHT] = ['Math.min(index, 3)', 'Math.max(0, Math.min(index, 3))'];
const expecting = (title: string, given: number, wanted: number) =>
  `test('${title}', () => expect(clamp(${given})).toBe(${wanted}));\n`;

test.each([
  {
    runner: 'jest',
    version: '29.7.0',
    lock: 'yarn.lock',
    head: "const clamp = require('../index.js');\n",
    check: expecting,
  },
  {
    runner: 'vitest',
    version: '1.6.1',
    lock: 'README',
    head: "import { expect, test } from 'vitest';\nimport clamp from '../index.js';\n",
    check: expecting,
  },
])('JavaScript with $runner', async ({ runner, version, lock, head, check }) => {
  const manifest = JSON.stringify({ scripts: { test: runner }, devDependencies: { [runner]: version } });
  const suite = head + check('high', 9, 3);
  const task = await forge(
    { 'package.json': manifest, [lock]: '', 'index.js': script(LOOSE), 'test/clamp.test.js': suite },
    { 'index.js': script(TIGHT), 'test/clamp.test.js': suite + check('low', -1, 0) },
  );
  expect(task).toMatchObject({ runner, kept: ['test/clamp.test.js::low'], regression: 1 });
});

test("a package of a pnpm workspace, whose build runs again on an agent's patch", async () => {
  const scripts = { build: 'mkdir -p dist && cp src/index.js dist/', test: 'node --test' };
  const suite = `const { test } = require('node:test');
const { equal } = require('node:assert');
const clamp = require('..');
test('high', () => equal(clamp(9), 3));
`;
  const task = await forge(
    {
      'package.json': '{ "private": true }',
      'pnpm-workspace.yaml': 'packages:\n  - packages/*\n',
      'packages/clamp/package.json': JSON.stringify({ name: 'clamp', main: 'dist/index.js', scripts }),
      'packages/clamp/src/index.js': script(LOOSE),
      'packages/clamp/test/clamp.test.js': suite,
    },
    {
      'packages/clamp/src/index.js': script(TIGHT),
      'packages/clamp/test/clamp.test.js': `${suite}test('low', () => equal(clamp(-1), 0));\n`,
    },
  );
  expect(task.kept).toEqual(['packages/clamp/test/clamp.test.js::low']);
  expect(await solved(task.out)).toEqual(['0/1', '1/1']);
});

test("a Go module in a subfolder, where one test's new name keeps the file from compiling", async () => {
  const source = (body: string) => `package clamp\n\nfunc Clamp(index int) int { return ${body} }\n`;
  const check = (name: string, condition: string) =>
    `\nfunc ${name}(t *testing.T) {\n\tif ${condition} {\n\t\tt.Fail()\n\t}\n}\n`;
  const suite = `package clamp\n\nimport "testing"\n${check('TestHigh', 'Clamp(9) != 3')}`;
  const task = await forge(
    {
      'lib/go.mod': 'module example.com/clamp\n\ngo 1.21\n',
      'lib/clamp.go': source('min(index, 3)'),
      'lib/clamp_test.go': suite,
    },
    {
      'lib/clamp.go': `${source('max(Lowest, min(index, 3))')}\nconst Lowest = 0\n`,
      'lib/clamp_test.go': suite + check('TestLow', 'Clamp(-1) != 0') + check('TestLowest', 'Lowest != 0'),
    },
  );
  expect(task).toMatchObject({
    kept: ['example.com/clamp::TestLow'],
    rejected: ['example.com/clamp::TestLowest'],
    regression: 1,
  });
});

test('a crate whose tests share a file with its source', async () => {
  const check = (name: string, given: number, wanted: number) =>
    `    #[test]\n    fn ${name}() {\n        assert_eq!(super::clamp(${given}), ${wanted});\n    }\n`;
  const source = (body: string, more: string) =>
    `pub fn clamp(index: i32) -> i32 {\n    ${body}\n}\n\n#[cfg(test)]\nmod tests {\n${check('high', 9, 3)}${more}}\n`;
  const task = await forge(
    {
      'Cargo.toml': '[package]\nname = "clamp"\nversion = "0.1.0"\n\n[dependencies]\nitoa = "1"\n',
      'src/lib.rs': source('index.min(3)', ''),
    },
    { 'src/lib.rs': source('index.clamp(0, 3)', check('low', -1, 0)) },
  );
  expect(task).toMatchObject({ runner: 'cargo', kept: ['clamp::tests::low'], regression: 1 });
  expect(await solved(task.out)).toEqual(['0/1', '1/1']);
});
