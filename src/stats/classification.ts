export interface ScoredItem {
  score: number;
  label: 0 | 1;
}

/** Items from the highest score down, so that many resamples need only one sort. */
export interface Ranking {
  scores: Float64Array;
  labels: Uint8Array;
  /** Each item's index among the weights of a resample. */
  units: Uint32Array;
}

export interface Confusion {
  tp: number;
  fp: number;
  fn: number;
  tn: number;
}

/** As in scikit-learn, a ratio with nothing below the line is 0. */
export interface ClassificationMetrics {
  accuracy: number;
  precision: number;
  recall: number;
  f1: number;
  mcc: number;
  /** Null unless both classes are present. */
  auroc: number | null;
  confusion: Confusion;
}

/** An item's `unit` is what a resample draws, such as its commit. It defaults to the item's index. */
export function rankByScore(items: readonly (ScoredItem & { unit?: number })[]): Ranking {
  const sorted = items
    .map(({ score, label, unit }, index) => ({ score, label, unit: unit ?? index }))
    .sort((a, b) => b.score - a.score);
  return {
    scores: Float64Array.from(sorted, ({ score }) => score),
    labels: Uint8Array.from(sorted, ({ label }) => label),
    units: Uint32Array.from(sorted, ({ unit }) => unit),
  };
}

/** A score at or above `threshold` predicts 1. `weights` says how often each unit counts. */
export function classificationMetrics(
  { scores, labels, units }: Ranking,
  threshold: number,
  weights?: ArrayLike<number>,
): ClassificationMetrics {
  let positives = 0;
  let negatives = 0;
  let tp = 0;
  let fp = 0;
  let area = 0;
  for (let at = 0; at < scores.length; ) {
    const score = scores[at] as number;
    const positivesAbove = positives;
    const negativesAbove = negatives;
    do {
      const weight = weights ? (weights[units[at] as number] as number) : 1;
      if (labels[at] === 1) positives += weight;
      else negatives += weight;
    } while (scores[++at] === score);
    // Equal scores make one slanted step of the ROC curve, so a tie counts half.
    area += ((negatives - negativesAbove) * (positives + positivesAbove)) / 2;
    if (score >= threshold) {
      tp = positives;
      fp = negatives;
    }
  }
  const fn = positives - tp;
  const tn = negatives - fp;
  return {
    accuracy: ratio(tp + tn, positives + negatives),
    precision: ratio(tp, tp + fp),
    recall: ratio(tp, positives),
    f1: ratio(2 * tp, tp + fp + positives),
    mcc: ratio(tp * tn - fp * fn, Math.sqrt((tp + fp) * positives * negatives * (tn + fn))),
    auroc: positives > 0 && negatives > 0 ? area / (positives * negatives) : null,
    confusion: { tp, fp, fn, tn },
  };
}

/** The score that gives the best F1 as a threshold; of equally good ones the highest. None without positives. */
export function bestF1Threshold({ scores, labels }: Ranking): number | undefined {
  const positives = labels.reduce((count, label) => count + label, 0);
  let best: { f1: number; threshold?: number } = { f1: 0 };
  let tp = 0;
  for (const [at, threshold] of scores.entries()) {
    tp += labels[at] as number;
    const f1 = (2 * tp) / (at + 1 + positives);
    if (scores[at + 1] !== threshold && f1 > best.f1) best = { f1, threshold };
  }
  return best.threshold;
}

function ratio(above: number, below: number): number {
  return below === 0 ? 0 : above / below;
}
