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
    dir: task.dir,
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
  {
    runner: 'ava',
    version: '5.3.1',
    lock: 'README',
    head: "const test = require('ava');\nconst clamp = require('../index.js');\n",
    check: (title: string, given: number, wanted: number) =>
      `test('${title}', (t) => t.is(clamp(${given}), ${wanted}));\n`,
  },
  {
    runner: 'tap',
    version: '12.7.0',
    lock: 'README',
    head: "const { test } = require('tap');\nconst clamp = require('../index.js');\n",
    check: (title: string, given: number, wanted: number) =>
      `test('${title}', async (t) => t.equal(clamp(${given}), ${wanted}));\n`,
  },
  {
    runner: 'qunit',
    version: '2.20.0',
    lock: 'README',
    head: "const clamp = require('../index.js');\n",
    check: (title: string, given: number, wanted: number) =>
      `QUnit.test('${title}', (assert) => assert.equal(clamp(${given}), ${wanted}));\n`,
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

test('a test that the maintainer left broken is left out, if it is one of many', async () => {
  const suite = `const { test } = require('node:test');
const { equal } = require('node:assert');
const clamp = require('../index.js');
for (let index = 3; index < 23; index++) test('high ' + index, () => equal(clamp(index), 3));
test('forgotten', () => equal(clamp(-2), -2));
`;
  const task = await forge(
    { 'package.json': '{}', 'index.js': script(LOOSE), 'test/clamp.test.js': suite },
    { 'index.js': script(TIGHT), 'test/clamp.test.js': `${suite}test('low', () => equal(clamp(-1), 0));\n` },
  );
  expect(task).toMatchObject({ kept: ['test/clamp.test.js::low'], regression: 20 });
});

test('a test whose expectation the fix reverses counts in its later form', async () => {
  const suite = (wanted: number) => `const { test } = require('node:test');
const { equal } = require('node:assert');
const clamp = require('../index.js');
test('high', () => equal(clamp(9), 3));
test('low', () => equal(clamp(-1), ${wanted}));
`;
  const task = await forge(
    { 'package.json': '{}', 'index.js': script(LOOSE), 'test/clamp.test.js': suite(-1) },
    { 'index.js': script(TIGHT), 'test/clamp.test.js': suite(0) },
  );
  expect(task).toMatchObject({ kept: ['test/clamp.test.js::low'], regression: 1 });
  expect(await solved(task.out)).toEqual(['0/1', '1/1']);
});

const MANAGE = `import os, sys
from django.core.management import execute_from_command_line
os.environ["DJANGO_SETTINGS_MODULE"] = "settings"
execute_from_command_line(sys.argv)
`;

test.each([
  { runner: 'unittest', from: 'unittest', files: { Makefile: 'test:\n\tpython -m unittest\n' } },
  {
    runner: 'django',
    from: 'django.test',
    files: {
      'manage.py': MANAGE,
      'requirements.txt': 'django\n',
      'settings.py':
        'SECRET_KEY = "x"\nDATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}\n',
    },
  },
])("Python with $runner's runner", async ({ runner, from, files }) => {
  const suite = `from ${from} import TestCase
from app.limits import clamp


class ClampTest(TestCase):
    def test_high(self):
        self.assertEqual(clamp(9), 3)
`;
  const source = (body: string) => `def clamp(index):\n    return ${body}\n`;
  const task = await forge(
    { ...files, 'app/__init__.py': '', 'app/limits.py': source('min(index, 3)'), 'app/tests.py': suite },
    {
      'app/limits.py': source('max(0, min(index, 3))'),
      'app/tests.py': `${suite}\n    def test_low(self):\n        self.assertEqual(clamp(-1), 0)\n`,
    },
  );
  expect(task).toMatchObject({ runner, kept: ['app/tests.py::ClampTest::test_low'], regression: 1 });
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

test('a helper of the tests that the source imports comes with the hidden tests', async () => {
  const source = (body: string) =>
    `package clamp\n\nimport _ "example.com/clamp/plugin/test"\n\nfunc Clamp(index int) int { return ${body} }\n`;
  const check = (name: string, condition: string) =>
    `\nfunc ${name}(t *testing.T) {\n\tif ${condition} {\n\t\tt.Fail()\n\t}\n}\n`;
  const head = 'package clamp\n\nimport (\n\t"testing"\n\n\t"example.com/clamp/plugin/test"\n)\n';
  const suite = head + check('TestHigh', 'Clamp(test.High) != 3');
  const helper = 'package test\n\nconst High = 9\n';
  const task = await forge(
    {
      'go.mod': 'module example.com/clamp\n\ngo 1.21\n',
      'clamp.go': source('min(index, 3)'),
      'clamp_test.go': suite,
      'plugin/test/helpers.go': helper,
    },
    {
      'clamp.go': source('max(0, min(index, 3))'),
      'clamp_test.go': suite + check('TestLow', 'Clamp(test.Low) != 0'),
      'plugin/test/helpers.go': `${helper}const Low = -1\n`,
    },
  );
  expect(task).toMatchObject({ kept: ['example.com/clamp::TestLow'], rejected: [] });
  expect(readFileSync(join(task.dir, 'locate.md'), 'utf8')).not.toContain('helpers.go');
  expect(await solved(task.out)).toEqual(['0/1', '1/1']);
});

test('a suite of Ginkgo, of which one spec is broken, with a build tag', async () => {
  const source = (body: string) => `package clamp\n\nfunc Clamp(index int) int { return ${body} }\n`;
  const check = (title: string, condition: string) =>
    `\nvar _ = It("${title}", func() {\n\tif ${condition} {\n\t\tFail("wrong")\n\t}\n})\n`;
  const suite = `//go:build unit

package clamp

import (
	"testing"

	. "github.com/onsi/ginkgo"
)

func TestSpecs(t *testing.T) { RunSpecs(t, "Clamp") }
${check('stays low', 'Clamp(9) != 3')}${check('is broken', 'true')}`;
  const task = await forge(
    {
      'go.mod': 'module example.com/clamp\n\ngo 1.21\n\nrequire github.com/onsi/ginkgo v1.16.5\n',
      'clamp.go': source('min(index, 3)'),
      'clamp_test.go': suite,
    },
    {
      'clamp.go': source('max(0, min(index, 3))'),
      'clamp_test.go': suite + check('stays high', 'Clamp(-1) != 0'),
    },
  );
  expect(task).toMatchObject({ kept: ['example.com/clamp::TestSpecs/stays_high'], regression: 1 });
  expect(await solved(task.out)).toEqual(['0/1', '1/1']);
});

test('a module of a Maven project that asks for Java 6', async () => {
  const pom = (name: string, rest: string) =>
    `<project><modelVersion>4.0.0</modelVersion><groupId>p</groupId><artifactId>${name}</artifactId><version>1</version>${rest}</project>`;
  const module = `<properties><maven.compiler.source>1.6</maven.compiler.source><maven.compiler.target>1.6</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency></dependencies>`;
  const source = (body: string) =>
    `package p;\nclass Limits {\n  static int clamp(int index) { return ${body}; }\n}\n`;
  const check = (name: string, given: number, wanted: number) =>
    `  @org.junit.Test\n  public void ${name}() { org.junit.Assert.assertEquals(${wanted}, Limits.clamp(${given})); }\n`;
  const suite = (more: string) => `package p;\npublic class LimitsTest {\n${check('high', 9, 3)}${more}}\n`;
  const [main, tests] = ['core/src/main/java/p/Limits.java', 'core/src/test/java/p/LimitsTest.java'];
  const task = await forge(
    {
      'pom.xml': pom('all', '<packaging>pom</packaging><modules><module>core</module></modules>'),
      'core/pom.xml': pom('core', module),
      [main]: source(LOOSE),
      [tests]: suite(''),
    },
    { [main]: source(TIGHT), [tests]: suite(check('low', -1, 0)) },
  );
  expect(task).toMatchObject({ runner: 'maven', kept: ['p.LimitsTest::low'], regression: 1 });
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

test('C with CMake, where only ASan shows the fault', async () => {
  const source = (guard: string) =>
    `#include <stdlib.h>\nint cell(int index) {\n  int *cells = calloc(4, sizeof(int));\n${guard}  return cells[index > 3 ? 3 : index];\n}\n`;
  const program = (index: number) => `int cell(int);\nint main(void) {\n  cell(${index});\n  return 0;\n}\n`;
  const listed = (name: string) =>
    `add_executable(${name} ${name}.c ../cell.c)\nadd_test(NAME ${name} COMMAND ${name})\n`;
  const task = await forge(
    {
      'CMakeLists.txt':
        'cmake_minimum_required(VERSION 3.10)\nproject(cell C)\nenable_testing()\nadd_subdirectory(tests)\n',
      'cell.c': source(''),
      'tests/CMakeLists.txt': listed('high'),
      'tests/high.c': program(9),
    },
    {
      'cell.c': source('  if (index < 0) index = 0;\n'),
      'tests/CMakeLists.txt': listed('high') + listed('low'),
      'tests/low.c': program(-1),
    },
  );
  expect(task).toMatchObject({ kept: ['low'], regression: 1 });
});
