import fc from 'fast-check';
import { expect, it } from 'vitest';
import { bestCount } from './submission.js';

it('submits one file that stands out, and all of several that are alike', () => {
  expect(bestCount([0.9, 0.1, 0.05])).toBe(1);
  expect(bestCount([0.5, 0.5, 0.5, 0.02])).toBe(3);
});

it('submits at least one file, and never more than there are', () => {
  const probabilities = fc.array(fc.integer({ min: 1, max: 99 }), { minLength: 1, maxLength: 50 });
  fc.assert(
    fc.property(probabilities, (percents) => {
      const falling = percents.toSorted((a, b) => b - a).map((percent) => percent / 100);
      expect(bestCount(falling)).toBeGreaterThanOrEqual(1);
      expect(bestCount(falling)).toBeLessThanOrEqual(falling.length);
    }),
  );
});
