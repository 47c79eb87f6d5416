import { groupBy, mean, sum } from './describe.js';

// The grid of scikit-learn's LassoCV.
const PENALTIES = 100;
const SMALLEST_PENALTY = 1e-3;
const TOLERANCE = 1e-7;
const MAX_SWEEPS = 5000;

export interface Observation {
  /** On comparable scales: the Lasso does not standardize them. */
  features: readonly number[];
  target: number;
  /** Observations of one fold are held out together. At least two folds are needed. */
  fold: number;
}

export interface LassoFit {
  alpha: number;
  intercept: number;
  weights: number[];
  /** The mean of the folds' held-out squared errors at `alpha`. */
  error: number;
  /** The share of error saved against predicting the training folds' mean. */
  r2: number;
}

/** Sums of products over rows of [features, target, 1]. Fits and errors need nothing else of the data. */
type Moments = Float64Array[];

interface Problem {
  means: number[];
  /** Of the features and, last, the target. */
  covariance: Float64Array[];
}

/** Minimizes |y - Xw|² / 2n + alpha |w|₁, with the alpha whose held-out error is least. */
export function crossValidatedLasso(observations: readonly Observation[]): LassoFit {
  const folds = [...groupBy(observations, ({ fold }) => fold).values()].map(momentsOf);
  const whole = centred(added(folds));
  const alphas = penaltyGrid(whole);
  const heldOut = folds.map((fold) => {
    const training = centred(added(folds.filter((other) => other !== fold)));
    return {
      errors: lassoPath(training, alphas).map((weights) => squaredError(fold, training, weights)),
      ofMean: squaredError(fold, training, training.means.slice(1).fill(0)),
    };
  });
  const errors = alphas.map((_alpha, index) => mean(heldOut.map((fold) => fold.errors[index] as number)));
  const error = Math.min(...errors);
  const best = errors.indexOf(error);
  const weights = lassoPath(whole, alphas.slice(0, best + 1))[best] as number[];
  const ofMean = mean(heldOut.map((fold) => fold.ofMean));
  return {
    alpha: alphas[best] as number,
    intercept: interceptOf(whole, weights),
    weights,
    error,
    r2: ofMean > Number.EPSILON ? 1 - error / ofMean : 0,
  };
}

function momentsOf(observations: Observation[]): Moments {
  const size = (observations[0]?.features.length ?? 0) + 2;
  const moments = Array.from({ length: size }, () => new Float64Array(size));
  const row = new Float64Array(size).fill(1);
  for (const { features, target } of observations) {
    row.set(features);
    row[size - 2] = target;
    for (let i = 0; i < size; i++) {
      const sums = moments[i] as Float64Array;
      const factor = row[i] as number;
      for (let j = 0; j < size; j++) sums[j] = (sums[j] as number) + factor * (row[j] as number);
    }
  }
  return moments;
}

function added(parts: Moments[]): Moments {
  return (parts[0] ?? []).map((row, i) => row.map((_, j) => sum(parts.map((part) => part[i]?.[j] ?? 0))));
}

function centred(moments: Moments): Problem {
  const totals = [...(moments.at(-1) ?? [])];
  const count = totals.pop() as number;
  const means = totals.map((total) => total / count);
  const covariance = means.map((first, i) =>
    Float64Array.from(means, (second, j) => (moments[i]?.[j] as number) / count - first * second),
  );
  return { means, covariance };
}

/** From the least penalty that keeps every weight at 0, down by equal ratios. */
function penaltyGrid({ covariance }: Problem): number[] {
  const largest = Math.max(Number.EPSILON, ...(covariance.at(-1)?.slice(0, -1).map(Math.abs) ?? []));
  return Array.from(
    { length: PENALTIES },
    (_, step) => largest * SMALLEST_PENALTY ** (step / (PENALTIES - 1)),
  );
}

/** Coordinate descent, each penalty starting from the weights of the one before. */
function lassoPath({ covariance }: Problem, alphas: number[]): number[][] {
  const size = covariance.length - 1;
  const weights = new Float64Array(size);
  const residual = (covariance[size] as Float64Array).slice(0, size);
  return alphas.map((alpha) => {
    for (let sweep = 0, moved = Infinity; sweep < MAX_SWEEPS && moved > TOLERANCE; sweep++) {
      moved = 0;
      for (let i = 0; i < size; i++) {
        const column = covariance[i] as Float64Array;
        const [variance, weight] = [column[i] as number, weights[i] as number];
        if (variance < 1e-12) continue;
        const pull = (residual[i] as number) + variance * weight;
        const step = (Math.sign(pull) * Math.max(0, Math.abs(pull) - alpha)) / variance - weight;
        if (step === 0) continue;
        weights[i] = weight + step;
        for (let j = 0; j < size; j++) residual[j] = (residual[j] as number) - step * (column[j] as number);
        moved = Math.max(moved, Math.abs(step));
      }
    }
    return [...weights];
  });
}

function interceptOf({ means }: Problem, weights: number[]): number {
  return (means.at(-1) as number) - sum(weights.map((weight, i) => weight * (means[i] as number)));
}

function squaredError(fold: Moments, training: Problem, weights: number[]): number {
  const residual = [...weights, -1, interceptOf(training, weights)];
  const total = dot(
    fold.map((row) => dot(row, residual)),
    residual,
  );
  return total / (fold.at(-1)?.at(-1) as number);
}

function dot(first: ArrayLike<number>, second: ArrayLike<number>): number {
  let total = 0;
  for (let i = 0; i < first.length; i++) total += (first[i] as number) * (second[i] as number);
  return total;
}
