import { mean } from './describe.js';

/** With mean 0 and variance 1, as scikit-learn's StandardScaler. Null for a column that does not vary. */
export function standardize(values: readonly number[]): number[] | null {
  const centre = mean(values);
  const spread = Math.sqrt(mean(values.map((value) => (value - centre) ** 2)));
  return spread > 1e-9 ? values.map((value) => (value - centre) / spread) : null;
}

/** Pearson's. Null if either column does not vary. */
export function correlation(first: readonly number[], second: readonly number[]): number | null {
  const [a, b] = [standardize(first), standardize(second)];
  return a && b && mean(a.map((value, index) => value * (b[index] as number)));
}
