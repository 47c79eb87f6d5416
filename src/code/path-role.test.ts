import { expect, test } from 'vitest';
import { languageOf, pathRole } from './index.js';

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
