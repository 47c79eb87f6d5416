import { expect, it } from 'vitest';
import { parseCwes } from './cell-values.js';

it.each([
  ['119', ['CWE-119']],
  ['119.0', ['CWE-119']],
  ['[119,20]', ['CWE-119', 'CWE-20']],
  ["['119', '20']", ['CWE-119', 'CWE-20']],
  ['CWE-119 (2 reports)', ['CWE-119']],
  ['NVD-CWE-Other', []],
  ['-1', []],
  [undefined, []],
])('reads the CWEs of %j', (cell, cwes) => {
  expect(parseCwes(cell)).toEqual(cwes);
});
