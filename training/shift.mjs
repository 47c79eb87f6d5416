// VLoc Bench's tasks are not like ours: their fixes are wider and their repositories more often tiny.
// Published: Go 43%, a median of 3 labels and a mean of 5, 29% under 30 source files. The rest is assumed.

const bucket = (value, limits) => limits.findIndex((limit) => value <= limit);

export const widthClass = ({ labels }) => bucket(labels.length, [1, 2, 4, 9, Infinity]);

const MARGINS = [
  {
    of: widthClass,
    shares: [0.28, 0.19, 0.21, 0.2, 0.12],
  },
  { of: ({ sourceFiles }) => bucket(sourceFiles, [29, 299, Infinity]), shares: [0.29, 0.33, 0.38] },
  { of: ({ ecosystem }) => ecosystem, shares: { go: 0.43, maven: 0.2, npm: 0.19, pypi: 0.09, cargo: 0.08 } },
];
const OTHER_SHARE = 0.003;
const ROUNDS = 30;

/** A weight for each example, with a mean of 1, under which the set has those margins (raking). */
export function shiftWeights(examples) {
  let weights = examples.map(() => 1);
  for (let round = 0; round < ROUNDS; round++) {
    for (const { of, shares } of MARGINS) {
      const keys = examples.map(of);
      const totals = new Map();
      for (const [at, key] of keys.entries()) totals.set(key, (totals.get(key) ?? 0) + weights[at]);
      weights = weights.map(
        (weight, at) => (weight * (shares[keys[at]] ?? OTHER_SHARE)) / totals.get(keys[at]),
      );
    }
  }
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  return weights.map((weight) => (weight * examples.length) / total);
}
