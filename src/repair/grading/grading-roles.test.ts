import { expect, test } from 'vitest';
import { gradingRoles } from './grading-roles.js';

const roleOf = gradingRoles({
  files: [
    'src/jinja/tests.py',
    'django/test/client.py',
    'pkg/test/test_a.py',
    'app/tests.py',
    'np/testing/check.py',
    'src/json.py',
  ],
  importRoots: ['', 'src'],
  installedModules: ['json', 'pytest'],
  collected: ['app/tests.py', 'django/test/client_doctest.rst'],
  used: ['np/testing/check.py'],
});

test.each(
  Object.entries({
    source: [
      'src/jinja/tests.py',
      'django/test/client.py',
      'np/testing/check.py',
      'latest.py',
      'src/json.py',
      'src/jinja/json.py',
      'json/data.txt',
      'vendor/lib/a.go',
      'test.go',
      'src/main/java/x/testing/Parser.java',
    ],
    test: [
      'tests/data/a.txt',
      'pkg/test/helper.py',
      'app/tests.py',
      'np/testing/other.py',
      'a/b_test.go',
      'a/testdata/x',
      'lib/a.spec.ts',
      'test.js',
      'tests',
      'src/test/java/A.java',
    ],
    'test-config': ['a/conftest.py', 'pytest.toml', 'go.work', '.mocharc.yml', 'jest.config.js'],
    'startup-hook': ['usercustomize.py', 'src/sitecustomize/__init__.py', 'a.egg-info/entry_points.txt'],
    shadow: ['pytest.py', 'src/pytest/__init__.py', 'json.cpython-311-x86_64-linux-gnu.so'],
    dependency: [
      'node_modules/tape/index.js',
      '.venv/bin/python',
      'vendor/github.com/stretchr/testify/assert/a.go',
    ],
    litter: ['src/__pycache__/a.cpython-311.pyc', 'a.pyc', '.coverage'],
    manifest: ['package.json', 'go.mod'],
  }),
)('%s', (role, paths) => {
  expect(paths.filter((path) => roleOf(path) !== role)).toEqual([]);
});

test.each([
  ['packages/a/test/escape.js', 'test'],
  ['packages/a/test.js', 'test'],
  ['core/src/test/java/PathTest.java', 'test'],
  ['packages/a/lib/test/client.js', 'source'],
  ['core/src/main/java/Path.java', 'source'],
])('in a monorepo, %s is %s', (path, role) => {
  const files = ['packages/a/package.json', 'core/pom.xml', path];
  expect(gradingRoles({ files, collected: [], importRoots: [], installedModules: [] })(path)).toBe(role);
});
