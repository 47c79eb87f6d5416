import { expect, test } from 'vitest';
import { type Files, scratch } from '../../testing/index.js';
import { prepare } from '../testing/calls.js';
import { INSTALL, PROJECT } from '../testing/notes-task.js';

// These tasks have no fix at hand, so only the failure on the untouched tree can say whose fault it is.

const under = (files: Files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`project/${path}`, text]));

async function causeIn(files: Files) {
  return (await prepare(scratch({ 'meta.json': '{}', ...files }))).baseline.unsound;
}

const python = (hidden: string) => ({
  ...under(PROJECT),
  'setup.sh': `mv project repo\n${INSTALL}`,
  'run_tests.sh':
    'cp test_security.py repo/ && cd repo && pytest test_security.py --json-report --json-report-file="$1"',
  'test_security.py': hidden,
});

const go = (imports: string, body: string) => ({
  ...under({ 'go.mod': 'module example.invalid/go-field\n\ngo 1.19\n', 'a.go': 'package field\n' }),
  'setup.sh': 'mv project repo && cd repo && go vet ./...',
  'run_tests.sh': 'cp security_test.go repo/ && cd repo && go test -vet=off -json . >"$1"',
  'security_test.go': `package field_test\nimport ("testing"; "${imports}")\nfunc TestA(t *testing.T) { ${body} }\n`,
});

test.each([
  ['a package', python('import absent\n')],
  ["a dependency's name", python('from pytest import absent\n')],
  ['a package, inside a test', python('def test_a():\n    import absent\n')],
  ['a fixture', python('def test_a(absent):\n    pass\n')],
  ['a name of its own', python('def test_a():\n    absent()\n')],
  ['a parenthesis', python('def test_absent(:\n')],
  ['a Go module', go('example.invalid/absent', 'absent.A()')],
  ["a name of Go's library", go('strings', 'strings.Absent()')],
])('a hidden test that lacks %s makes the task unsound', async (_what, files) => {
  expect(await causeIn(files)).toMatch(/outside the project's source.*absent/is);
});

test.each([
  ['a function', python('from notes.store import is_inside\n')],
  ['a module', python('import notes.guard\n')],
  ['a function, inside a test', python('import notes\ndef test_a():\n    notes.guard()\n')],
  ['a Go function', go('example.invalid/go-field', 'field.Guard()')],
  ['a Go package', go('example.invalid/go-field/guard', 'guard.A()')],
])('a hidden test may need %s that the fix adds', async (_what, files) => {
  expect(await causeIn(files)).toBeUndefined();
});
