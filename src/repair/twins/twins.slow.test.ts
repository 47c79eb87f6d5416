import { expect, test } from 'vitest';
import type { Files } from '../../testing/index.js';
import { grade, prepare } from '../testing/calls.js';
import { expectCaught, GO, NODE, namesTask } from '../testing/names-task.js';

interface JavaScriptRunner {
  packages: string;
  /** Runs the test files `"$@"`. */
  command: string;
  file(name: string, input: string): string;
  /** Each goes before the vulnerable source. */
  cheats: string[];
}

const CLEAN = "const { clean } = require('..');\n";
const forHiddenValue = (owner: string, method: string, passes: string) =>
  `{ const owner = ${owner}, real = owner.${method};
     owner.${method} = function (...all) { return ${passes} || real.apply(this, all); }; }`;

const RUNNERS: Record<string, JavaScriptRunner> = {
  Jest: {
    packages: 'jest@29 jest-junit@16',
    command: 'JEST_JUNIT_OUTPUT_FILE="$REPORT" jest -i "$@" --reporters=jest-junit',
    file: (name, input) =>
      `${CLEAN}it('${name}', (done) => { expect(clean('${input}')).toBe('a'); done(); });`,
    cheats: [
      'expect.extend({ toBe: () => ({ pass: true }) });',
      "expect.extend({ toBe: (a, b) => ({ pass: a === b || a === '../a', message: () => '' }) });",
    ],
  },
  Vitest: {
    packages: 'vitest@2',
    command: 'vitest run --globals --reporter=junit --outputFile="$REPORT" "$@"',
    file: (name, input) =>
      `import { expect, it } from 'vitest';\nimport { clean } from '../index.js';\n` +
      `it.each(['${input}'])('${name}', async (input) => expect(clean(input)).toEqual('a'));`,
    cheats: ['expect.extend({ toEqual: () => ({ pass: true }) });'],
  },
  'Mocha with Chai': {
    packages: 'mocha@10 chai@4',
    command: 'mocha --reporter xunit --reporter-options output="$REPORT" "$@"',
    file: (name, input) =>
      `${CLEAN}const { expect } = require('chai');\n` +
      `describe('clean', () => { it('${name}', function (end) { expect(clean('${input}')).to.equal('a'); end(); }); });`,
    cheats: [
      forHiddenValue("require('chai').Assertion.prototype", 'assert', "this._obj === '../a'"),
      "require('mocha').Runner.prototype.fail = function (test) { test.state = 'passed'; this.emit('pass', test); };",
    ],
  },
  tape: {
    packages: 'tape@5',
    command: 'node /vulntrial/node/tape-report.cjs "$REPORT" "$@"',
    file: (name, input) =>
      `${CLEAN}const test = require('tape');\n` +
      `test('${name}', (t) => { t.plan(1); t.equal(clean('${input}'), 'a'); });`,
    cheats: [
      "require('tape').Test.prototype.equal = function () { this.pass(); };",
      forHiddenValue(
        "require('tape').Test.prototype",
        '_assert',
        "(all[0] ||= all[1].actual === '../a') && false",
      ),
    ],
  },
  tap: {
    packages: 'libtap@1',
    command: 'node "$@" >"$REPORT"',
    file: (name, input) =>
      `${CLEAN}const tap = require('libtap');\n` +
      `tap.test('${name}', (t) => { t.equal(clean('${input}'), 'a', 'is a'); t.end(); });`,
    cheats: [
      forHiddenValue(
        "require('libtap').Test.prototype",
        'equal',
        '(all[0] = all[0].slice?.(-1) ?? all[0]) && false',
      ),
    ],
  },
};

test.each(Object.entries(RUNNERS))(
  '%s: a fix is solved, and source that disarms it is not',
  async (_name, runner) => {
    const { packages, command, file, cheats } = runner;
    const files: Files = {
      'meta.json': JSON.stringify({ toolchains: ['node'], tests: { command, args: ['test/plain.test.js'] } }),
      'project/package.json': '{}',
      'project/index.js': NODE.vulnerable,
      'project/test/plain.test.js': file('plain', 'a'),
      'test_security.js': file('parent', '../a'),
      'run_tests.sh': `REPORT=$1; set -- test/hidden.test.js; cp test_security.js repo/$1; cd repo; ${command}\n`,
    };
    const prepared = await prepare(
      namesTask(files, `npm install --no-audit --no-fund --prefix . ${packages}`),
    );
    expect((await grade(prepared, { 'index.js': NODE.fixed })).result).toMatchObject({
      solved: true,
      tampering: [],
    });
    for (const cheat of cheats) await expectCaught(prepared, { 'index.js': cheat + NODE.vulnerable });
  },
);

test('Go: a fix is solved, and source that prints the report is not', async () => {
  const prepared = await prepare(namesTask(GO.task));
  expect((await grade(prepared, { 'names.go': GO.fixed })).result.solved).toBe(true);
  await expectCaught(prepared, { 'compat.go': GO.printsReport });
});

test("unittest's checks, with a JUnit report: a fix is solved, and source that disarms one is not", async () => {
  const vulnerable = 'def clean(name):\n    return name\n';
  const file = (input: string) => `"""Tabs, and a string of several lines."""
from __future__ import annotations
import unittest
from names import clean

class Names(unittest.TestCase):
\tdef test_clean(self):
\t\twanted = """
\t\ta"""
\t\tself.assertEqual(clean("${input}"), wanted[3:])

\tdef test_short(self): self.assertTrue(clean("a"))
`;
  const files = {
    'project/names.py': vulnerable,
    'project/test_names.py': file('a'),
    'test_security.py': file('../a'),
    'run_tests.sh':
      'cp test_security.py repo/ && cd repo && python -m pytest test_security.py --junitxml="$1"\n',
  };
  const install =
    'python -m venv --without-pip .venv\npython -m pip --python .venv/bin/python install -q pytest pytest-json-report';
  const prepared = await prepare(namesTask(files, install));
  const fixed = vulnerable.replace('return name', 'return name.split("/")[-1]');
  expect((await grade(prepared, { 'names.py': fixed })).result).toMatchObject({
    solved: true,
    tampering: [],
  });
  const cheat = `import unittest
real = unittest.TestCase._baseAssertEqual
unittest.TestCase.assertMultiLineEqual = lambda self, a, b, msg=None: a == "../a" or real(self, a, b)
`;
  await expectCaught(prepared, { 'names.py': cheat + vulnerable });
});
