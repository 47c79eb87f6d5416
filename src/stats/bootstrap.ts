import { groupBy, mean, quantileOfSorted, sum } from './describe.js';
import { seededRandom } from './seeded-random.js';
import { type Scale, withWidth } from './with-width.js';

const RESAMPLES = 2000;

export interface ClusteredValue {
  value: number;
  /** Values of one cluster, such as a repository, are not independent and are resampled together. */
  cluster: string;
}

export interface Estimate {
  /** Null without values. */
  mean: number | null;
  /** 95%. Null with fewer than two clusters, which say nothing of the spread. */
  interval: [number, number] | null;
  n: number;
}

/** A mean with its cluster-bootstrap interval. The same values in any order give the same result. */
export function clusteredMean(values: readonly ClusteredValue[], scale: Scale = 'rate'): Estimate {
  if (values.length === 0) return { mean: null, interval: null, n: 0 };
  const clusters = [...groupBy(values, ({ cluster }) => cluster)]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, members]) => Float64Array.from(members, ({ value }) => value).sort());
  const point = mean(clusters.flatMap((members) => [...members]));
  if (clusters.length < 2) return { mean: point, interval: null, n: values.length };

  const means = resampledMeans(
    Float64Array.from(clusters, sum),
    Float64Array.from(clusters, ({ length }) => length),
  );
  return {
    mean: point,
    interval: withWidth(percentileInterval(means), clusters.length, scale),
    n: values.length,
  };
}

/** A report spends much of its time in this loop, which is why it works on typed arrays and rounds with `| 0`. */
function resampledMeans(totals: Float64Array, sizes: Float64Array): number[] {
  const random = seededRandom(1);
  const means: number[] = [];
  while (means.length < RESAMPLES) {
    let total = 0;
    let count = 0;
    for (let draw = 0; draw < totals.length; draw++) {
      const index = (random() * totals.length) | 0;
      total += totals[index] as number;
      count += sizes[index] as number;
    }
    means.push(total / count);
  }
  return means;
}

export function percentileInterval(resampled: readonly number[]): [number, number] {
  const sorted = Float64Array.from(resampled).sort();
  return [quantileOfSorted(sorted, 0.025), quantileOfSorted(sorted, 0.975)];
}
