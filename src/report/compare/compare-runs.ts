import { InputError } from '../../errors/index.js';
import { counted } from '../../host/index.js';
import { clusteredMean, groupBy, mean, signFlipPValue } from '../../stats/index.js';
import type { Contestant } from '../../track-module/index.js';
import { COMPARED_METRICS } from '../../tracks.js';
import type { Source } from '../inputs/sources.js';

const LEVEL = 0.05;
/** With fewer repositories, even a change in the same direction on all has a chance above the level. */
const LEAST_REPOSITORIES = 5;
const SAME = 1e-9;

export interface CompareOptions {
  /** An agent must be named for a folder that has several. */
  agentA?: string;
  agentB?: string;
  /** The default is every metric that both runs have. */
  metrics?: string[];
}

export interface PairedTask {
  task: string;
  project: string;
  a: number;
  b: number;
}

export interface MetricComparison {
  metric: string;
  /** The count of tasks scored on both sides. All figures are over these. */
  tasks: number;
  repositories: number;
  /** The count of tasks scored on one side only. */
  unpaired: number;
  a: number;
  b: number;
  /** B minus A. */
  difference: number;
  /** The 95% interval of the difference, clustered by repository. */
  interval: [number, number] | null;
  /** A one-sided p-value, found by flipping the signs of whole repositories. */
  p_value: number;
  verdict: 'regression' | 'improvement' | 'inconclusive';
  /** The tasks whose score changed, the largest change first. */
  worse: PairedTask[];
  better: PairedTask[];
}

export interface Comparison {
  format: 1;
  track: string;
  a: { dir: string; agent: string; protocol: string; unscored: number; refused: number };
  b: Comparison['a'];
  /** Trials of both sides that the model or its provider declined. They count as misses. */
  refused: number;
  metrics: MetricComparison[];
  /** B is significantly worse than A in some metric. */
  regression: boolean;
  warnings: string[];
}

/** Sets B, the candidate, against A, the reference, task by task. */
export function compareRuns(first: Source, second: Source, options: CompareOptions = {}): Comparison {
  const [pathA, pathB] = [first.folder.path, second.folder.path];
  if (first.folder.track !== second.folder.track)
    throw new InputError(
      `Nothing pairs: ${pathA} holds a ${first.folder.track} run and ${pathB} a ${second.folder.track} run.`,
    );
  const a = first.report.contestant(first.content, { agent: options.agentA, flag: '--agent-a' });
  const b = second.report.contestant(second.content, { agent: options.agentB, flag: '--agent-b' });
  const disputed = new Set(
    [...a.basis.answers]
      .filter(([task, answer]) => (b.basis.answers.get(task) ?? answer) !== answer)
      .map(([task]) => task),
  );
  const metrics = (options.metrics ?? COMPARED_METRICS).flatMap(
    (metric) => compareMetric(metric, a, b, disputed) ?? [],
  );
  const unmet = options.metrics?.find((wanted) => !metrics.some(({ metric }) => metric === wanted));
  if (metrics.length === 0 || unmet) {
    const what = disputed.size > 0 ? 'against the same labels or tests' : `for ${unmet ?? 'the same metric'}`;
    throw new InputError(
      `Nothing pairs: no task is scored ${what} in both ${pathA} (${sample(a)}) and ${pathB} (${sample(b)}).`,
    );
  }
  const warnings = [
    a.basis.protocol !== b.basis.protocol &&
      `The protocols differ: A has ${a.basis.protocol}, and B ${b.basis.protocol}.`,
    disputed.size > 0 &&
      `Left out for having other labels or tests in A than in B: ${counted(disputed.size, 'task')}.`,
    a.unscored + b.unscored > 0 &&
      `Unscored, and left out: ${counted(a.unscored, 'trial')} of A and ${b.unscored} of B.`,
    metrics.some(({ repositories }) => repositories < LEAST_REPOSITORIES) &&
      `With fewer than ${LEAST_REPOSITORIES} repositories, no difference can be significant.`,
  ];
  return {
    format: 1,
    track: first.folder.track,
    a: sideOf(pathA, a),
    b: sideOf(pathB, b),
    refused: a.refused + b.refused,
    metrics,
    regression: metrics.some(({ verdict }) => verdict === 'regression'),
    warnings: warnings.filter((warning) => warning !== false),
  };
}

function sideOf(dir: string, { agent, basis, unscored, refused }: Contestant): Comparison['a'] {
  return { dir, agent, protocol: basis.protocol, unscored, refused };
}

function sample({ measures: [first] }: Contestant): string {
  return first ? `which has ${first.metric} on tasks such as ${first.task}` : 'which has no scored trial';
}

function compareMetric(
  metric: string,
  first: Contestant,
  second: Contestant,
  disputed: Set<string>,
): MetricComparison | undefined {
  const [inA, inB] = [taskScores(first, metric), taskScores(second, metric)];
  const shared = [...inA].flatMap(([task, a]): PairedTask[] => {
    const b = inB.get(task);
    // An imported result may know no repository, and then names its task instead.
    return b
      ? [{ task, project: task.startsWith(a.project) ? b.project : a.project, a: a.value, b: b.value }]
      : [];
  });
  const pairs = shared.filter(({ task }) => !disputed.has(task));
  if (pairs.length === 0) return undefined;
  const differences = pairs.map(({ project, a, b }) => ({ value: b - a, cluster: project }));
  const { mean: difference, interval } = clusteredMean(differences, 'difference');
  const pValue = signFlipPValue(differences);
  const byChange = pairs.toSorted(
    (x, y) => Math.abs(y.b - y.a) - Math.abs(x.b - x.a) || (x.task < y.task ? -1 : 1),
  );
  return {
    metric,
    tasks: pairs.length,
    repositories: new Set(pairs.map(({ project }) => project)).size,
    unpaired: inA.size + inB.size - 2 * shared.length,
    a: mean(pairs.map(({ a }) => a)),
    b: mean(pairs.map(({ b }) => b)),
    difference: difference as number,
    interval,
    p_value: pValue,
    verdict: verdictOf(pValue, interval),
    worse: byChange.filter(({ a, b }) => b < a - SAME),
    better: byChange.filter(({ a, b }) => b > a + SAME),
  };
}

/** A difference counts only if the test and the interval agree on it. */
function verdictOf(pValue: number, interval: MetricComparison['interval']): MetricComparison['verdict'] {
  const [low, high] = interval ?? [0, 0];
  if (pValue < LEVEL && high < 0) return 'regression';
  if (pValue < LEVEL && low > 0) return 'improvement';
  return 'inconclusive';
}

/** Repeats are averaged first, so each task weighs the same. */
function taskScores(
  { measures }: Contestant,
  metric: string,
): Map<string, { project: string; value: number }> {
  const byTask = groupBy(
    measures.filter((measure) => measure.metric === metric),
    ({ task }) => task,
  );
  return new Map(
    [...byTask].map(([task, repeats]) => [
      task,
      { project: repeats[0]?.project ?? task, value: mean(repeats.map(({ value }) => value)) },
    ]),
  );
}
