import { InputError } from '../../errors/index.js';
import { bestF1Threshold, classificationMetrics, type Ranking, rankByScore } from '../../stats/index.js';
import type { Label } from '../corpus/cell-values.js';
import { type Metric, SETTINGS, type Setting } from './evaluation-format.js';
import type { ScoredRun } from './read-scores.js';
import { type Item, itemsIn, type Study, type TestLabels, type Training, testPairs } from './study.js';

export type ThresholdRule = 'validation' | number;
export type PairOutcome = 'correct' | 'both_vulnerable' | 'both_benign' | 'reversed';
export type MetricValues = Record<Metric, number | null>;

/** One trained model on one test set, ready to be resampled. */
export interface TestedRun {
  seed: number;
  threshold: number;
  ranking: Ranking;
  pairs: { unit: number; outcome: PairOutcome }[];
}

export interface ScoringRules {
  name: string;
  threshold: ThresholdRule;
  reselectThreshold: boolean;
  /** What a resample draws: the index of the item's commit. */
  unitOf(item: Item): number;
}

/** Section 3.5: each setting for which the detector has a model, with one entry a seed. */
export function scoreSettings(
  study: Study,
  runs: readonly ScoredRun[],
  rules: ScoringRules,
): { settings: Map<Setting, TestedRun[]>; unscored: number } {
  const isScored = (item: Item): boolean => runs.every(({ scores }) => scores.has(item));
  const settings = new Map<Setting, TestedRun[]>();
  for (const setting of SETTINGS) {
    const [training, labels] = setting.split('/') as [Training, TestLabels];
    const models = runs.filter((run) => run.training === training);
    if (models.length === 0 || (labels !== 'O' && !study.trainings.includes('C'))) continue;
    const test = itemsIn(study, labels, 'test').filter(isScored);
    if (test.length === 0) throw new InputError(`${rules.name} has no score for any test row of ${setting}.`);
    const pairs = testPairs(study, labels).filter(
      ({ vulnerable, fixed }) => isScored(vulnerable) && isScored(fixed),
    );
    const validLabels = labels !== 'O' && rules.reselectThreshold ? 'C' : training;

    const tested = models.map(({ seed, scores }): TestedRun => {
      const threshold = chooseThreshold(study, scores, validLabels, rules);
      const flags = (item: Item): boolean => (scores.get(item) as number) >= threshold;
      return {
        seed,
        threshold,
        ranking: rank(test, labels, scores, rules.unitOf),
        pairs: pairs.map(({ vulnerable, fixed }) => ({
          unit: rules.unitOf(vulnerable),
          outcome: pairOutcome(flags(vulnerable), flags(fixed)),
        })),
      };
    });
    settings.set(setting, tested);
  }
  if (settings.size === 0)
    throw new InputError(`${rules.name} has only scores of corrected training, which need --corrected.`);
  return { settings, unscored: itemsIn(study, 'O', 'test').filter((item) => !isScored(item)).length };
}

export function measure({ ranking, threshold, pairs }: TestedRun, weights?: Uint32Array): MetricValues {
  const { confusion, ...metrics } = classificationMetrics(ranking, threshold, weights);
  let all = 0;
  let correct = 0;
  for (const { unit, outcome } of pairs) {
    const weight = weights?.[unit] ?? 1;
    all += weight;
    if (outcome === 'correct') correct += weight;
  }
  return { ...metrics, pair_accuracy: all === 0 ? null : correct / all };
}

function pairOutcome(flagsVulnerable: boolean, flagsFixed: boolean): PairOutcome {
  if (flagsVulnerable) return flagsFixed ? 'both_vulnerable' : 'correct';
  return flagsFixed ? 'reversed' : 'both_benign';
}

function chooseThreshold(
  study: Study,
  scores: Map<Item, number>,
  labels: Training,
  rules: ScoringRules,
): number {
  if (rules.threshold !== 'validation') return rules.threshold;
  const valid = itemsIn(study, labels, 'valid').filter((item) => scores.has(item));
  const threshold = bestF1Threshold(rank(valid, labels, scores, () => 0));
  if (threshold === undefined) {
    throw new InputError(
      `No threshold can be chosen for ${rules.name}: it has scored no vulnerable validation row under the ${labels === 'O' ? 'original' : 'corrected'} labels. Score the validation rows too, or fix one with --threshold ${rules.name}=0.5.`,
    );
  }
  return threshold;
}

function rank(
  items: readonly Item[],
  labels: TestLabels,
  scores: Map<Item, number>,
  unitOf: ScoringRules['unitOf'],
): Ranking {
  return rankByScore(
    items.map((item) => ({
      score: scores.get(item) as number,
      label: item.labels[labels] as Label,
      unit: unitOf(item),
    })),
  );
}
