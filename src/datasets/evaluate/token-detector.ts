import { seededRandom, shuffled } from '../../stats/index.js';
import type { Label } from '../corpus/cell-values.js';
import { normalizeBody } from '../corpus/normalize-body.js';

const BUCKETS = 2 ** 18;
const EPOCHS = 8;
const LEARNING_RATE = 0.3;

export interface TokenExample {
  features: Uint32Array;
  label: Label;
}

/** The hashed tokens and token pairs that a function holds, each once. */
export function tokenFeatures(body: string): Uint32Array {
  const features = new Set<number>();
  let previous = 0;
  for (const token of normalizeBody(body).match(/\w+|[^\w ]/g) ?? []) {
    // FNV-1a.
    let hash = 0x811c9dc5;
    for (let at = 0; at < token.length; at++) hash = Math.imul(hash ^ token.charCodeAt(at), 0x01000193);
    features.add((hash >>> 0) % BUCKETS).add((Math.imul(previous + 1, 0x9e3779b1) ^ hash) >>> 14);
    previous = hash;
  }
  return Uint32Array.from(features);
}

/** Logistic regression by AdaGrad, with both classes weighted alike. Returns the function that scores. */
export function trainTokenDetector(
  examples: readonly TokenExample[],
  seed: number,
): (features: Uint32Array) => number {
  const weights = new Float64Array(BUCKETS + 1);
  const squares = new Float64Array(BUCKETS + 1).fill(1e-3);
  const scale = (features: Uint32Array): number => 1 / Math.sqrt(features.length || 1);
  const score = (features: Uint32Array): number => {
    let total = 0;
    for (const feature of features) total += weights[feature] as number;
    return 1 / (1 + Math.exp(-(total * scale(features) + (weights[BUCKETS] as number))));
  };
  const step = (feature: number, gradient: number): void => {
    const square = (squares[feature] as number) + gradient ** 2;
    squares[feature] = square;
    weights[feature] = (weights[feature] as number) - (LEARNING_RATE * gradient) / Math.sqrt(square);
  };

  const positives = examples.filter(({ label }) => label === 1).length;
  const classWeight = (label: Label): number =>
    examples.length / (2 * (label ? positives : examples.length - positives));
  const random = seededRandom(seed);
  for (let epoch = 0; epoch < EPOCHS; epoch++) {
    for (const { features, label } of shuffled(examples, random)) {
      const error = (score(features) - label) * classWeight(label);
      const gradient = error * scale(features);
      for (const feature of features) step(feature, gradient);
      step(BUCKETS, error);
    }
  }
  return score;
}
