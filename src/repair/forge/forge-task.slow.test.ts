import { expect, test } from 'vitest';
import { cli, gitRepository, scratch } from '../../testing/index.js';
import * as merge from '../testing/merge-task.js';
import * as notes from '../testing/notes-task.js';

async function forge(repo: string, ...flags: string[]) {
  const source = ['--repo', repo, '--fix', 'HEAD'];
  const { json } = await cli(['repair', 'forge', ...source, ...flags, '--out', scratch(), '--json']);
  return json().tasks[0];
}

test('Python: a test that imports a name of the fix is rejected, and one of behaviour is kept', async () => {
  const { dir } = gitRepository(notes.PROJECT, {
    'src/notes/store.py': `${notes.FIXED}\n\ndef is_inside(root, name):\n    return True\n`,
    'tests/test_names.py':
      'from notes.store import is_inside\n\n\ndef test_inside():\n    assert is_inside("a", "b")\n',
    'tests/test_escape.py': notes.HIDDEN.replace('@pytest.mark.xfail(strict=True)\n', ''),
  });
  expect(await forge(dir)).toMatchObject({
    security_tests: [
      { id: 'tests/test_escape.py::test_refuses_parent' },
      { id: 'tests/test_escape.py::test_refuses_absolute' },
    ],
    rejected_tests: [
      { id: 'tests/test_names.py::test_inside', why: expect.stringContaining('want of is_inside') },
    ],
  });
});

test('Mocha, with a test of the same title in another file', async () => {
  const mocha = (text: string) =>
    text.replace("const { test } = require('node:test');", '').replace(/^test\(/gm, 'it(');
  const { dir } = gitRepository(
    {
      ...merge.PROJECT,
      'package.json': '{"devDependencies": {"mocha": "^3"}}',
      'test/assign.test.js': mocha(merge.SUITE),
      'test/a.test.js': "it.skip('leaves the prototype alone', () => {});",
    },
    { 'index.js': merge.FIXED, 'test/assign.test.js': mocha(merge.SUITE + merge.POLLUTION_TEST) },
  );
  expect(await forge(dir)).toMatchObject({
    security_tests: [{ id: 'test/assign.test.js::leaves the prototype alone', file: 'test/assign.test.js' }],
    regression_tests: 1,
  });
});

test('a suite that does not end is narrowed, even where the nearest files are most of it', async () => {
  const { dir } = gitRepository(
    { ...merge.PROJECT, 'test/other.test.js': 'setInterval(() => {}, 1000);\n' },
    { 'index.js': merge.FIXED, 'test/assign.test.js': merge.SUITE + merge.POLLUTION_TEST },
  );
  expect(await forge(dir, '--test-timeout', '15')).toMatchObject({
    regression_tests: 1,
    warnings: expect.arrayContaining([expect.stringContaining('1 file of tests near the changed code')]),
  });
});
