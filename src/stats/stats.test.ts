import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  clusteredMean,
  cohensKappa,
  definedInterval,
  groupBy,
  mean,
  pairedBootstrap,
  percentileInterval,
  quantile,
  seededRandom,
  shuffled,
  standardDeviation,
  sum,
  wilsonInterval,
} from './index.js';

const times = <Item>(count: number, item: Item): Item[] => Array(count).fill(item);

describe('descriptions', () => {
  it('sums, averages and groups', () => {
    expect([sum([1, 2, 4]), mean([1, 2, 6]), mean([])]).toEqual([7, 3, Number.NaN]);
    expect([...groupBy([1, 2, 3], (n) => n % 2)]).toEqual([
      [1, [1, 3]],
      [0, [2]],
    ]);
  });

  it('interpolates quantiles between ranks, in numeric order', () => {
    expect([0, 0.25, 0.5, 1].map((at) => quantile([10, 2, 1, 4], at))).toEqual([1, 1.75, 3, 10]);
    expect(percentileInterval(Array.from({ length: 201 }, (_, n) => n))).toEqual([5, 195]);
  });

  it("gives a sample's standard deviation", () => {
    expect(standardDeviation([2, 4, 6])).toBe(2);
    expect(standardDeviation([2])).toBeNull();
  });
});

describe('seeded randomness', () => {
  it('repeats for a seed, differs between seeds and fills [0, 1) evenly', () => {
    const draw = (seed: number) => Array.from({ length: 10_000 }, seededRandom(seed));
    expect(draw(1)).toEqual(draw(1));
    expect(draw(1)).not.toEqual(draw(2));
    const tenths = groupBy(draw(1), (value) => Math.floor(value * 10));
    expect([...tenths.keys()].sort()).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
    for (const { length } of tenths.values()) expect(Math.abs(length - 1000)).toBeLessThan(120);
  });

  it('shuffles into every order about equally often', () => {
    const random = seededRandom(3);
    const orders = groupBy(times(6000, 0), () => shuffled(['a', 'b', 'c'], random).join(''));
    expect([...orders.keys()].sort()).toEqual(['abc', 'acb', 'bac', 'bca', 'cab', 'cba']);
    for (const { length } of orders.values()) expect(Math.abs(length - 1000)).toBeLessThan(120);
  });
});

describe('intervals', () => {
  it("gives VulValidate's 83% to 94% for 90 of 100", () => {
    const [low, high] = wilsonInterval(90, 100);
    expect([low.toFixed(4), high.toFixed(4)]).toEqual(['0.8256', '0.9448']);
    expect([wilsonInterval(0, 5)[0], wilsonInterval(5, 5)[1], wilsonInterval(0, 0)]).toEqual([0, 1, [0, 1]]);
  });

  it('resamples clusters, so that repeating a value does not narrow the interval', () => {
    const once = Array.from({ length: 20 }, (_, n) => ({ value: n % 2, cluster: `c${n}` }));
    const estimate = clusteredMean(once);
    expect(estimate).toMatchObject({ mean: 0.5, n: 20 });
    expect(estimate.interval?.[0]).toBeCloseTo(0.3, 1);
    expect(clusteredMean(times(10, once).flat().reverse()).interval).toEqual(estimate.interval);
    expect(clusteredMean(once.slice(0, 1))).toEqual({ mean: 0, interval: null, n: 1 });
    expect(clusteredMean([])).toEqual({ mean: null, interval: null, n: 0 });
  });

  it('gives clusters that all agree an interval of some width', () => {
    const all = (value, scale?) =>
      clusteredMean(
        ['a', 'a', 'b', 'c'].map((cluster) => ({ value, cluster })),
        scale,
      ).interval.map((end) => +end.toFixed(3));
    expect(all(0)).toEqual([0, 0.561]);
    expect(all(1)).toEqual([0.439, 1]);
    expect(all(0.5)).toEqual([0.219, 0.781]);
    expect(all(0, 'difference')).toEqual([-0.561, 0.561]);
    expect(all(-1, 'difference')).toEqual([-1, -0.439]);
  });

  it('pairs the resamples, and gives the spread that theory predicts', () => {
    const values = Array.from({ length: 400 }, (_, n) => n % 2);
    const draws = pairedBootstrap({ units: 400, resamples: 2000, seed: 1 }, (weights) => {
      const shifted = (by: number) => sum(values.map((value, n) => (value + by) * weights[n])) / 400;
      return { drawn: sum(weights), mean: shifted(0), difference: shifted(1) - shifted(0) };
    });
    expect(new Set(draws.map(({ drawn }) => drawn))).toEqual(new Set([400]));
    expect(standardDeviation(draws.map((draw) => draw.mean))).toBeCloseTo(0.5 / 20, 2);
    expect(standardDeviation(draws.map((draw) => draw.difference))).toBeCloseTo(0, 10);
  });

  it('leaves out resamples in which a figure is not defined', () => {
    expect(definedInterval([null, 0, 1])).toEqual([0.025, 0.975]);
    expect(definedInterval([null, 1])).toBeNull();
  });
});

describe("Cohen's kappa", () => {
  it("gives the first row of VulValidate's Table 3(a)", () => {
    const cells: [number, [number, number]][] = [
      [31, [1, 1]],
      [17, [1, 0]],
      [4, [0, 1]],
      [40, [0, 0]],
    ];
    const { n, agreement, chance, kappa } = cohensKappa(cells.flatMap(([count, pair]) => times(count, pair)));
    expect([n, agreement?.toFixed(3), chance?.toFixed(3), kappa?.toFixed(3)]).toEqual([
      92,
      '0.772',
      '0.495',
      '0.548',
    ]);
  });

  it('is not defined without items or with one rating throughout', () => {
    expect(cohensKappa([])).toEqual({ n: 0, agreement: null, chance: null, kappa: null });
    expect(cohensKappa([['a', 'a']])).toEqual({ n: 1, agreement: 1, chance: 1, kappa: null });
  });

  it('does not depend on who is first', () => {
    fc.assert(
      fc.property(fc.array(fc.tuple(fc.nat(3), fc.nat(3))), (pairs) => {
        expect(cohensKappa(pairs.map(([a, b]) => [b, a]))).toEqual(cohensKappa(pairs));
      }),
    );
  });
});
