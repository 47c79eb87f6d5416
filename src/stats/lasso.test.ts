import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { crossValidatedLasso, type Observation } from './lasso.js';
import { seededRandom } from './seeded-random.js';

const REFERENCE = `
import json, sys
from sklearn.linear_model import LassoCV
from sklearn.model_selection import PredefinedSplit
fits = []
for rows in json.load(sys.stdin):
    fit = LassoCV(cv=PredefinedSplit([row["fold"] for row in rows]), tol=1e-10, max_iter=100000)
    fit.fit([row["features"] for row in rows], [row["target"] for row in rows])
    fits.append(dict(alpha=fit.alpha_, intercept=fit.intercept_, weights=list(fit.coef_), error=fit.mse_path_.mean(1).min()))
print(json.dumps(fits))
`;

/** Correlated, off-centre features, one of them constant, in folds of unequal size. */
function sample(seed: number, rows: number, columns: number, noise: number): Observation[] {
  const random = seededRandom(seed);
  return Array.from({ length: rows }, () => {
    const shared = random();
    const features = [...Array.from({ length: columns }, () => shared + 2 * random()), 1];
    const [a = 0, b = 0, c = 0] = features;
    return {
      features,
      target: 3 + 0.8 * a - 0.5 * b + 0.1 * c + noise * random(),
      fold: Math.floor(random() * 5),
    };
  });
}

test('the penalty, the weights and the held-out error are those of scikit-learn', () => {
  const samples = [sample(1, 200, 12, 1), sample(2, 60, 30, 2), sample(3, 500, 5, 0.1), sample(4, 80, 8, 30)];
  const python = join(process.env.VULNTRIAL_TEST_TOOLS as string, 'scikit-learn/bin/python');
  const expected = JSON.parse(
    execFileSync(python, ['-c', REFERENCE], { input: JSON.stringify(samples) }).toString(),
  );
  for (const [index, observations] of samples.entries()) {
    const { alpha, intercept, weights, error } = expected[index];
    expect(crossValidatedLasso(observations)).toMatchObject({
      alpha: expect.closeTo(alpha, 9),
      intercept: expect.closeTo(intercept, 4),
      error: expect.closeTo(error, 4),
      weights: weights.map((weight: number) => expect.closeTo(weight, 5)),
    });
  }
});

test('R² is near 1 for a clean signal, and 0 for a target that never varies', () => {
  expect(crossValidatedLasso(sample(5, 100, 4, 0)).r2).toBeGreaterThan(0.999);
  const flat = crossValidatedLasso(sample(5, 100, 2, 0).map((row) => ({ ...row, target: 0 })));
  expect(flat).toMatchObject({ r2: 0, weights: [0, 0, 0], intercept: 0 });
});
