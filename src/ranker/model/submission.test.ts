import fc from 'fast-check';
import { expect, it } from 'vitest';
import { bestCount, chanceOfChange, type FixWidths } from './submission.js';

const NARROW: FixWidths = [[1, 1]];
const MIXED: FixWidths = [
  [1, 0.5],
  [4, 0.5],
];

it('submits one file that stands out, and all of several that are alike', () => {
  expect(bestCount([0.9, 0.05, 0.03, 0.02], MIXED)).toBe(1);
  expect(bestCount([0.33, 0.33, 0.33, 0.01], MIXED)).toBe(3);
});

it('submits more where fixes are wider', () => {
  const shares = [0.45, 0.2, 0.15, 0.1, 0.1];
  expect(bestCount(shares, NARROW)).toBe(1);
  expect(bestCount(shares, [[8, 1]])).toBe(5);
});

it("a file's chance is its share for a fix of one file, and more for a wider one", () => {
  expect(chanceOfChange(0.5, NARROW)).toBe(0.5);
  expect(chanceOfChange(0.5, MIXED)).toBe(0.5 * 0.5 + 0.5 * (15 / 16));
  expect(chanceOfChange(1 + Number.EPSILON, [[3.4, 1]])).toBe(1);
});

it('submits at least one file, and never more than there are', () => {
  fc.assert(
    fc.property(fc.array(fc.integer({ min: 1, max: 99 }), { minLength: 1, maxLength: 50 }), (parts) => {
      const total = parts.reduce((sum, part) => sum + part);
      const shares = parts.toSorted((a, b) => b - a).map((part) => part / total);
      expect(bestCount(shares, MIXED)).toBeGreaterThanOrEqual(1);
      expect(bestCount(shares, MIXED)).toBeLessThanOrEqual(shares.length);
    }),
  );
});
