const MOST_SUBMITTED = 12;

/** How many files to submit: the count with the highest expected F1. `probabilities` are in falling order. */
export function bestCount(probabilities: readonly number[]): number {
  const labels = probabilities.reduce((total, probability) => total + probability, 0);
  let best = { count: 0, f1: -1 };
  for (let count = 1; count <= Math.min(MOST_SUBMITTED, probabilities.length); count++) {
    // F1 is 2 × hits ÷ (submitted + labels); given that a file is a hit, it is surely one of the labels.
    const f1 = probabilities
      .slice(0, count)
      .reduce((total, p) => total + (2 * p) / (count + labels + 1 - p), 0);
    if (f1 > best.f1) best = { count, f1 };
  }
  return best.count;
}

export function chanceOfAny(probabilities: readonly number[]): number {
  return 1 - probabilities.reduce((none, probability) => none * (1 - probability), 1);
}
