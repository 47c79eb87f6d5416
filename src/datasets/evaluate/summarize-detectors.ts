import {
  classificationMetrics,
  definedInterval,
  mean,
  pairedBootstrap,
  type Scale,
  standardDeviation,
  withWidth,
} from '../../stats/index.js';
import {
  type Evaluation,
  METRICS,
  type Metric,
  type MetricEstimate,
  type Setting,
} from './evaluation-format.js';
import { type MetricValues, measure, type TestedRun } from './score-settings.js';

type Detector = Evaluation['detectors'][number];

export interface TestedDetector extends Omit<Detector, 'settings' | 'changes'> {
  settings: Map<Setting, TestedRun[]>;
}

/** Section 4.4: re-evaluation, retraining, both together, and retraining on the common test set. */
const CHANGES: [Setting, Setting][] = [
  ['O/O', 'O/C'],
  ['O/C', 'C/C'],
  ['O/O', 'C/C'],
  ['O/E', 'C/E'],
];

/** A figure for each seed, and its mean over the seeds in each resample. */
interface Measured {
  bySeed: Map<number, MetricValues>;
  point: MetricValues;
  resampled: MetricValues[];
  /** How many commits each figure rests on. */
  commits: Record<Metric, number>;
}

export function summarizeDetectors(
  detectors: readonly TestedDetector[],
  bootstrap: { units: number; resamples: number },
): Pick<Evaluation, 'detectors' | 'comparisons'> {
  const cells = detectors.flatMap(({ settings }) => [...settings.values()]);
  const overSeeds = (runs: TestedRun[], weights?: Uint32Array): MetricValues => {
    const values = runs.map((run) => measure(run, weights));
    return eachMetric((metric) =>
      values.some((value) => value[metric] === null)
        ? null
        : mean(values.map((value) => value[metric] as number)),
    );
  };
  // A single commit says nothing of the spread.
  const resamples = bootstrap.units < 2 ? 0 : bootstrap.resamples;
  const draws = pairedBootstrap({ ...bootstrap, resamples, seed: 1 }, (weights) =>
    cells.map((runs) => overSeeds(runs, weights)),
  );
  const measured = (runs: TestedRun[]): Measured => ({
    bySeed: new Map(runs.map((run) => [run.seed, measure(run)])),
    point: overSeeds(runs),
    resampled: draws.map((draw) => draw[cells.indexOf(runs)] as MetricValues),
    commits: eachMetric((metric) => Math.min(...runs.map((run) => commitsBehind(run, metric)))),
  });
  const change = (from: TestedRun[], to: TestedRun[]): Record<Metric, MetricEstimate> =>
    estimates(difference(measured(from), measured(to)), 'difference');

  const complete = detectors.filter(({ unscored }) => unscored === 0);
  return {
    detectors: detectors.map(({ settings, ...detector }) => ({
      ...detector,
      settings: [...settings].map(([setting, runs]) => ({
        setting,
        rows: runs[0]?.ranking.labels.length ?? 0,
        vulnerable: runs[0]?.ranking.labels.filter(Boolean).length ?? 0,
        metrics: estimates(measured(runs), 'rate'),
        runs: runs.map(describeRun),
      })),
      changes: CHANGES.flatMap(([from, to]) => {
        const [before, after] = [settings.get(from), settings.get(to)];
        return before && after ? { from, to, metrics: change(before, after) } : [];
      }),
    })),
    comparisons: complete.flatMap((first, index) =>
      complete.slice(index + 1).flatMap((second) =>
        [...first.settings].flatMap(([setting, runs]) => {
          const others = second.settings.get(setting);
          return others
            ? { first: first.name, second: second.name, setting, metrics: change(runs, others) }
            : [];
        }),
      ),
    ),
  };
}

function describeRun({
  seed,
  threshold,
  ranking,
  pairs,
}: TestedRun): Detector['settings'][number]['runs'][number] {
  const counts = { correct: 0, both_vulnerable: 0, both_benign: 0, reversed: 0 };
  for (const { outcome } of pairs) counts[outcome]++;
  return { seed, threshold, confusion: classificationMetrics(ranking, threshold).confusion, pairs: counts };
}

function difference(from: Measured, to: Measured): Measured {
  const minus = (before: MetricValues, after: MetricValues): MetricValues =>
    eachMetric((metric) =>
      before[metric] === null || after[metric] === null ? null : after[metric] - before[metric],
    );
  const shared = [...from.bySeed].filter(([seed]) => to.bySeed.has(seed));
  return {
    bySeed: new Map(
      shared.map(([seed, before]) => [seed, minus(before, to.bySeed.get(seed) as MetricValues)]),
    ),
    point: minus(from.point, to.point),
    resampled: from.resampled.map((before, draw) => minus(before, to.resampled[draw] as MetricValues)),
    commits: eachMetric((metric) => Math.min(from.commits[metric], to.commits[metric])),
  };
}

/** The commits of the rows that stand below the line in a figure's ratio. */
function commitsBehind({ ranking, threshold, pairs }: TestedRun, metric: Metric): number {
  if (metric === 'pair_accuracy') return new Set(pairs.map(({ unit }) => unit)).size;
  const counts = (row: number): boolean => {
    if (metric === 'precision') return (ranking.scores[row] as number) >= threshold;
    return metric === 'accuracy' || ranking.labels[row] === 1;
  };
  return new Set(ranking.units.filter((_, row) => counts(row))).size;
}

function estimates(
  { bySeed, point, resampled, commits }: Measured,
  scale: Scale,
): Record<Metric, MetricEstimate> {
  return eachMetric((metric) => {
    const interval = definedInterval(resampled.map((values) => values[metric]));
    return {
      value: point[metric],
      interval: interval && withWidth(interval, commits[metric], metric === 'mcc' ? 'difference' : scale),
      sd: standardDeviation([...bySeed.values()].flatMap((values) => values[metric] ?? [])),
    };
  });
}

function eachMetric<Value>(compute: (metric: Metric) => Value): Record<Metric, Value> {
  return Object.fromEntries(METRICS.map((metric) => [metric, compute(metric)])) as Record<Metric, Value>;
}
