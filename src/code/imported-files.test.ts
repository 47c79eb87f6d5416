import { expect, test } from 'vitest';
import { importedFiles } from './imported-files.js';

test.each([
  ['src/pkg/a.py', 'from pkg.path_test import clean', 'src/pkg/path_test.py'],
  ['src/pkg/a.py', 'from . import (\n  other,\n  test_names as names,\n)', 'src/pkg/test_names.py'],
  ['pkg/sub/a.py', 'from ..testing.paths import clean', 'pkg/testing/__init__.py'],
  ['python/pkg/a.py', 'from pkg import path_test', 'python/pkg/path_test.py'],
  ['names.py', 'import os, test_path', 'test_path.py'],
  ['index.js', "require('./lib/path-spec')", 'lib/path-spec.js'],
  ['src/a.ts', "export * from '../spec/index.js';", 'spec/index.ts'],
  ['lib/a.js', "read(join(__dirname, 'test-names.json'))", 'lib/test-names.json'],
  ['package.json', '{ "main": "./path-spec.js" }', 'path-spec.js'],
  ['a.go', 'import "example.invalid/m/internal/testing"', 'internal/testing/paths.go'],
  ['src/main/java/x/A.java', 'import x.testing.Parser;', 'src/main/java/x/testing/Parser.java'],
])('%s with %j loads %s', async (importer, text, path) => {
  const read = async (file: string) => (file === importer ? text : '');
  expect(await importedFiles([importer], [path, 'tests/other.py'], read)).toEqual([path]);
});

test.each([
  ['a.py', '# import test_a', 'test_a.py'],
  ['a.js', "const mode = 'test';", 'test/index.js'],
  ['package.json', '{ "scripts": { "test": "./test.js" } }', 'test.js'],
  ['a.go', 'import "testing"', 'testing/a.go'],
  ['a.go', 'import "example.invalid/m/b"', 'b/main_test.go'],
])('%s with %j does not load %s', async (importer, text, path) => {
  expect(await importedFiles([importer], [path], async () => text)).toEqual([]);
});

test.each([
  ['a.js', "require(join(__dirname, 'lib', 'path-spec'))", 'lib/path-spec.js'],
  ['pkg/a.py', 'import_module("pkg.path_test")', 'pkg/path_test.py'],
])('%s with %j loads the new file %s by its bare name', async (importer, text, path) => {
  expect(await importedFiles([importer], [path], async () => text)).toEqual([]);
  expect(await importedFiles([importer], [path], async () => text, { byBareName: true })).toEqual([path]);
});
