import { groupBy, mean, quantile, sum } from './describe.js';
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

  const totals = clusters.map(sum);
  const random = seededRandom(1);
  const means = Array.from({ length: RESAMPLES }, () => {
    let total = 0;
    let count = 0;
    for (let draw = 0; draw < clusters.length; draw++) {
      const index = Math.floor(random() * clusters.length);
      total += totals[index] ?? 0;
      count += clusters[index]?.length ?? 0;
    }
    return total / count;
  });
  return {
    mean: point,
    interval: withWidth(percentileInterval(means), clusters.length, scale),
    n: values.length,
  };
}

export function percentileInterval(resampled: readonly number[]): [number, number] {
  return [quantile(resampled, 0.025), quantile(resampled, 0.975)];
}
