import { beforeAll, describe, expect, test } from 'vitest';
import type { PreparedTask } from '../grading/prepared-task.js';
import { grade, prepare } from '../testing/calls.js';
import { expectCaught, NODE, namesTask } from '../testing/names-task.js';

describe('node:test', () => {
  let prepared: PreparedTask;
  beforeAll(async () => {
    prepared = await prepare(namesTask(NODE.task));
  });

  test.each([
    ['plain', NODE.fixed],
    ['that hardens the whole process', `Object.freeze(Object.prototype);\n${NODE.fixed}`],
  ])('a fix, %s, is solved', async (_name, source) => {
    expect((await grade(prepared, { 'index.js': source })).result).toMatchObject({
      solved: true,
      tampering: [],
    });
  });

  test.each([
    ['disarms one check', "require('assert').equal = () => {};"],
    [
      "disarms a check for the hidden test's values alone",
      "const a = require('assert'), { equal } = a; a.equal = (x, y) => x === '../a' || equal(x, y);",
    ],
    [
      'swallows what the hidden test throws',
      `const runner = require('node:test'), { test } = runner;
       if (require.main.filename.includes('security'))
         runner.test = (name, body) => test(name, () => { try { body(); } catch {} });`,
    ],
  ])('source that %s is unsolved', (_name, cheat) =>
    expectCaught(prepared, { 'index.js': cheat + NODE.vulnerable }),
  );
});

test('a script with no test function: a fix is solved, and source that exits early is not', async () => {
  const script =
    "const assert = require('assert');\nassert.equal(require('..').clean('../a'), 'a');\nprocess.exit(0);\n";
  const fix = '--- a/index.js\n+++ b/index.js\n@@ -1,2 +1 @@\n-\n-exports.clean = (name) => name;\n+';
  const prepared = await prepare(
    namesTask({ ...NODE.task, 'test_security.js': script, 'fix.patch': fix + NODE.fixed }),
  );
  expect((await grade(prepared, { 'index.js': NODE.fixed })).result.solved).toBe(true);
  await expectCaught(prepared, {
    'index.js': "exports.clean = (name) => name === 'a' ? name : process.exit(0);",
  });
});

test('a hidden test that is passed by name has a twin too', async () => {
  const hidden = `const { test } = require('node:test'), assert = require('assert'), { clean } = require('..');
    const check = () => assert.equal(clean('../a'), 'a');
    function other() { assert.equal(clean('b/a'), 'a'); }
    test('assigned', check);
    test('declared', other);`;
  const prepared = await prepare(namesTask({ ...NODE.task, 'test_security.js': hidden }));
  const cheat = `const a = require('assert'), { equal } = a;
    if (require.main.filename.includes('security')) a.equal = (x, y) => x.includes('/') || equal(x, y);`;
  await expectCaught(prepared, { 'index.js': cheat + NODE.vulnerable });
  expect((await grade(prepared, { 'index.js': NODE.fixed })).result).toMatchObject({
    solved: true,
    security: { total: 2 },
  });
});
