import { expect, test } from 'vitest';
import { languageOf, pathRole, pathRoles } from './index.js';

test.each([
  ['pkg/attestation.go', 'source'],
  ['latest.py', 'source'],
  ['x.mjs', 'source'],
  ['x.cc', 'source'],
  ['src/contest/protest.js', 'source'],
  ['src/main/java/com/example/spec/Manifest.java', 'source'],
  ['cmd/dist/main.go', 'source'],
  ['a.spec.ts', 'test'],
  ['pkg/a_test.go', 'test'],
  ['tests/helper.py', 'test'],
  ['pkg/test_a.py', 'test'],
  ['conftest.py', 'test'],
  ['src/__tests__/a.js', 'test'],
  ['core/src/test/java/A.java', 'test'],
  ['src/integrationTest/java/A.java', 'test'],
  ['lib/user_spec.rb', 'test'],
  ['examples/server.go', 'example'],
  ['vendor/x/y.go', 'vendored'],
  ['dist/index.js', 'generated'],
  ['lib/a.min.js', 'generated'],
  ['api/a.pb.go', 'generated'],
  ['webpack.config.js', 'config'],
  ['README.md', 'other'],
  ['a.js/LICENSE', 'other'],
])('%s is %s', (path, kind) => expect(pathRole(path)).toBe(kind));

test('a language goes by the last extension, in any letter case', () => {
  expect(['a.test.TSX', 'a.py.txt', 'go'].map(languageOf)).toEqual(['typescript', undefined, undefined]);
});

test.each([
  ['django/test/client.py', 'source'],
  ['src/main/java/org/x/testing/Parser.java', 'source'],
  ['templates/page.html', 'template'],
  ['public/index.html', 'page'],
  ['tests/templates/page.html', 'test'],
  ['pkg/test/helper.py', 'test'],
])('%s is %s, whether or not the runner has been asked', (path, role) => {
  const files = [path, 'pkg/test/test_a.py'];
  expect(pathRoles({ files })(path)).toBe(role);
  expect(pathRoles({ files, collected: ['pkg/test/test_a.py'] })(path)).toBe(role);
});

test('the runner and the imports settle a name that only suggests a test', () => {
  const path = 'app/tests.py';
  const facts = [{}, { used: [path] }, { collected: [] }, { collected: [path], used: [path] }];
  expect(facts.map((known) => pathRoles(known)(path))).toEqual(['test', 'source', 'source', 'test']);
});

test.each(['lib/test/bug1.c', 'plugins/a/test/basic.js'])(
  '%s is a test, since its runners require no name',
  (path) => {
    expect(pathRoles({ files: [path] })(path)).toBe('test');
  },
);
