import { expect, it } from 'vitest';
import { scratch } from '../../testing/index.js';
import { filesAndDetectors } from './files-and-detectors.js';

it('takes several detectors after one flag, in their order, and leaves the files', () => {
  const line = '--detector linevul big=devign:hidden=8 a.csv set=b.csv --detector=tokens'.split(' ');
  expect(filesAndDetectors(line.slice(2, 5), ['linevul', 'tokens'], line)).toEqual({
    files: ['a.csv', 'set=b.csv'],
    detectors: ['linevul', 'big=devign:hidden=8', 'tokens'],
  });
  expect(() => filesAndDetectors(['reveal'], ['tokens'], [])).toThrow(/Name the dataset's files/);
});

it('takes a file that is named like a detector for a file', () => {
  const before = process.cwd();
  process.chdir(scratch({ devign: '' }));
  try {
    expect(filesAndDetectors(['devign', 'set=devign'], ['tokens'], []).files).toEqual([
      'devign',
      'set=devign',
    ]);
  } finally {
    process.chdir(before);
  }
});
