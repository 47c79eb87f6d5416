import { expect, test } from 'vitest';
import { changedFiles, createdLabels, labelsFromChanges } from './index.js';

const tree = (ids, missing = []) => ({
  files: Object.entries(ids).map(([path, id]) => ({ path, id })),
  missing,
});
const modified = (...paths) => paths.map((path) => ({ path, type: 'modified', renamed: false }));

test("our rule goes by path segment and file name, upstream's by substring", () => {
  const changes = modified(
    'attestation.go',
    'latest.py',
    'x.mjs',
    'x.cc',
    'a.spec.ts',
    'lib/a.js',
    'a_spec.rb',
    'README.md',
  );
  expect(labelsFromChanges(changes, 'vulntrial')).toEqual([
    'attestation.go',
    'latest.py',
    'x.mjs',
    'x.cc',
    'lib/a.js',
  ]);
  expect(labelsFromChanges(changes, 'upstream')).toEqual(['a.spec.ts', 'lib/a.js']);
});

test('bundles and examples are labels only when no source changed', () => {
  expect(labelsFromChanges(modified('views/a.html', 'docs/a.html', 'dist/a.js'), 'vulntrial')).toEqual([
    'views/a.html',
  ]);
  expect(labelsFromChanges(modified('dist/a.js', 'lib/a.js'), 'vulntrial')).toEqual(['lib/a.js']);
  expect(labelsFromChanges(modified('examples/a.js', 'test/a.js', 'a.md'), 'vulntrial')).toEqual([
    'examples/a.js',
  ]);
});

test('a file that only moved is no label, and one that the fix created is flagged', () => {
  const before = tree({ 'same.js': '1', 'old.js': '2', 'fixed.js': '3', 'gone.js': '4' }, ['big.js']);
  const after = tree({ 'same.js': '1', 'moved.js': '2', 'fixed.js': '5', 'new.js': '6', 'big.js': '7' });
  const labels = labelsFromChanges(changedFiles(before, after), 'vulntrial');
  expect(labels).toEqual(['fixed.js', 'gone.js', 'new.js']);
  expect(createdLabels([...labels, 'big.js'], before)).toEqual(['new.js']);
});
