import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import {
  bestF1Threshold,
  classificationMetrics,
  cohensKappa,
  rankByScore,
  type ScoredItem,
} from './index.js';

const SCIKIT_LEARN = `
import json, sys, warnings
from sklearn import metrics as m
warnings.simplefilter("ignore")
def defined(value): return None if value != value else value
def figures(case):
    y, score, w = ([item[key] for item in case["items"]] for key in ("label", "score", "weight"))
    flagged = [int(s >= case["threshold"]) for s in score]
    precision, recall, f1, _ = m.precision_recall_fscore_support(y, flagged, average="binary", sample_weight=w, zero_division=0)
    p, r, _ = m.precision_recall_curve(y, score)
    return dict(accuracy=m.accuracy_score(y, flagged, sample_weight=w), precision=precision, recall=recall, f1=f1,
        mcc=m.matthews_corrcoef(y, flagged, sample_weight=w), auroc=defined(m.roc_auc_score(y, score, sample_weight=w)),
        kappa=defined(m.cohen_kappa_score(y, flagged)), best_f1=max(2 * a * b / (a + b or 1) for a, b in zip(p, r)))
print(json.dumps([figures(case) for case in json.load(sys.stdin)]))
`;

it('agrees with scikit-learn, with ties, weights and one class', () => {
  const item = (label: fc.Arbitrary<0 | 1>) =>
    fc.record({
      label,
      score: fc.integer({ min: -2, max: 8 }).map((n) => n / 8),
      weight: fc.integer({ min: 1, max: 3 }),
    });
  const cases = [fc.constantFrom<0 | 1>(0, 1), fc.constant<0>(0), fc.constant<1>(1)].flatMap((label, kind) =>
    fc.sample(
      fc.record({
        items: fc.array(item(label), { minLength: 1, maxLength: 40, size: 'max' }),
        threshold: fc.constantFrom(-1, 0.3, 0.5, 2),
      }),
      kind === 0 ? 80 : 12,
    ),
  );
  const python = join(process.env.VULNTRIAL_TEST_TOOLS as string, 'scikit-learn/bin/python');
  const expected = JSON.parse(
    execFileSync(python, ['-c', SCIKIT_LEARN], { input: JSON.stringify(cases), encoding: 'utf8' }),
  );

  expect(expected).toHaveLength(104);
  for (const [index, { items, threshold }] of cases.entries()) {
    const ranking = rankByScore(items);
    const { confusion, ...metrics } = classificationMetrics(
      ranking,
      threshold,
      items.map(({ weight }) => weight),
    );
    const ours = {
      ...metrics,
      kappa: cohensKappa(items.map(({ label, score }) => [label, Number(score >= threshold)])).kappa,
      best_f1: classificationMetrics(ranking, bestF1Threshold(ranking) ?? 0).f1,
    };
    const close = Object.entries<number | null>(expected[index]).map(([name, value]) => [
      name,
      value === null ? null : expect.closeTo(value, 10),
    ]);
    expect(ours, JSON.stringify(cases[index])).toEqual(Object.fromEntries(close));
  }
});

const items: ScoredItem[] = [
  { score: 0.9, label: 1 },
  { score: 0.5, label: 0 },
  { score: 0.5, label: 0 },
  { score: 0.2, label: 1 },
];

it('flags a score that equals the threshold', () => {
  expect(classificationMetrics(rankByScore(items), 0.5).confusion).toEqual({ tp: 1, fp: 2, fn: 1, tn: 0 });
});

it('takes the highest of equally good thresholds, and none without positives', () => {
  expect(bestF1Threshold(rankByScore(items))).toBe(0.9);
  expect(bestF1Threshold(rankByScore(items.slice(1, 3)))).toBeUndefined();
});

it('weights items by their unit', () => {
  const ranking = rankByScore(items.map((item) => ({ ...item, unit: item.label })));
  expect(classificationMetrics(ranking, 0.5, [0, 3])).toMatchObject({
    auroc: null,
    confusion: { tp: 3, fp: 0, fn: 3, tn: 0 },
  });
});
