import { percentileInterval } from './bootstrap.js';
import { seededRandom } from './seeded-random.js';

/**
 * Draws `units` units with replacement, again and again, and gives `statistic` how often each was
 * drawn. All that one call of `statistic` computes shares a resample, which makes differences paired.
 */
export function pairedBootstrap<Value>(
  { units, resamples, seed }: { units: number; resamples: number; seed: number },
  statistic: (weights: Uint32Array) => Value,
): Value[] {
  const random = seededRandom(seed);
  return Array.from({ length: resamples }, () => {
    const weights = new Uint32Array(units);
    for (let draw = 0; draw < units; draw++) {
      const unit = Math.floor(random() * units);
      weights[unit] = (weights[unit] as number) + 1;
    }
    return statistic(weights);
  });
}

/** The 95% interval over the resamples in which a figure is defined, if there are at least two. */
export function definedInterval(resampled: readonly (number | null)[]): [number, number] | null {
  const defined = resampled.filter((value) => value !== null);
  return defined.length < 2 ? null : percentileInterval(defined);
}
