import { expect, test } from 'vitest';
import { signFlipPValue } from './sign-flip.js';

const apart = (values: number[]) => values.map((value, index) => ({ value, cluster: String(index) }));
const flips = (down: number, up: number) => apart([...Array(down).fill(-1), ...Array(up).fill(1), 0, 0]);

test('on wins and losses it is the binomial tail', () => {
  expect(signFlipPValue(flips(4, 0))).toBe(1 / 16);
  expect(signFlipPValue(flips(8, 2))).toBe((1 + 10 + 45) / 1024);
  expect(signFlipPValue(flips(15, 5))).toBeCloseTo(21_700 / 2 ** 20, 2);
  expect(signFlipPValue(flips(0, 0))).toBe(1);
});

test('the tasks of one cluster flip together', () => {
  expect(signFlipPValue(Array(20).fill({ value: -1, cluster: 'one' }))).toBe(0.5);
});
