import {
  crossValidatedLasso,
  groupBy,
  type LassoFit,
  seededRandom,
  shuffled,
  standardize,
  sum,
} from '../../stats/index.js';
import type { RepositoryFeatures } from '../index.js';
import type { Task } from './locate-board.js';

export const FOLDS = 5;
/** A rarer language, ecosystem or weakness gets no column of its own. */
const LEAST_TASKS = 5;
const MOST_LEVELS = 12;

export type MeasuredTask = Task & { features: RepositoryFeatures };
export type FeatureGroup = 'repository' | 'task' | 'agent';

export interface CaseScore {
  task: MeasuredTask;
  agent: string;
  f1: number;
}

interface Feature {
  name: string;
  group: FeatureGroup;
}

export interface NumericFeature extends Feature {
  /** Sizes span orders of magnitude, so they enter by their logarithm. */
  logged?: boolean;
  valueOf(task: MeasuredTask): number;
}

function stored(name: string, field: Exclude<keyof RepositoryFeatures, 'language'>): NumericFeature {
  return { name, group: 'repository', valueOf: ({ features }) => features[field] };
}

export const NUMERIC_FEATURES: NumericFeature[] = [
  stored('code concentration', 'concentration'),
  { ...stored('source bytes', 'source_bytes'), logged: true },
  { ...stored('source files', 'source_files'), logged: true },
  { ...stored('all bytes', 'bytes'), logged: true },
  { ...stored('all files', 'files'), logged: true },
  { ...stored('folders', 'folders'), logged: true },
  { ...stored('median file bytes', 'median_source_bytes'), logged: true },
  stored('greatest depth', 'max_depth'),
  stored('mean depth', 'mean_depth'),
  stored('languages', 'languages'),
  {
    name: 'share of test files',
    group: 'repository',
    valueOf: ({ features }) => features.test_files / (features.files || 1),
  },
  { name: 'labelled files', group: 'task', logged: true, valueOf: ({ labels }) => labels },
];

const CATEGORIES: (Feature & { levelsOf(task: MeasuredTask): (string | null | undefined)[] })[] = [
  { name: 'language', group: 'repository', levelsOf: ({ features }) => [features.language] },
  { name: 'ecosystem', group: 'repository', levelsOf: ({ ecosystem }) => [ecosystem?.toLowerCase()] },
  { name: 'weakness', group: 'task', levelsOf: ({ cwe }) => cwe },
  { name: 'severity', group: 'task', levelsOf: ({ severity }) => [severity?.toLowerCase()] },
];

export function scaledValue({ logged, valueOf: read }: NumericFeature, task: MeasuredTask): number {
  return logged ? Math.log1p(read(task)) : read(task);
}

export interface Difficulty {
  /** The change in File F1 for one standard deviation, in the regression on everything. */
  weights: { name: string; group: FeatureGroup; weight: number }[];
  /** Each group alone, and then all. `weight` is the sum of absolute weights in the regression on everything. */
  groups: { group: FeatureGroup | 'all'; features: number; r2: number; weight: number }[];
  alpha: number;
}

type DesignColumn = Feature & { values: number[] };

/** VLoc Bench's regression: File F1 of each agent on each task, from what is known before any run. */
export function fitDifficulty(outcomes: CaseScore[]): Difficulty {
  const columns = designColumns(outcomes);
  // A repository's tasks are held out together, or its features would be learnt by heart.
  const projects = shuffled([...new Set(outcomes.map(({ task }) => task.project))].sort(), seededRandom(1));
  const folds = new Map(projects.map((project, index) => [project, index % FOLDS]));
  const regress = (used: DesignColumn[]): LassoFit =>
    crossValidatedLasso(
      outcomes.map(({ task, f1 }, row) => ({
        features: used.map(({ values }) => values[row] as number),
        target: f1,
        fold: folds.get(task.project) as number,
      })),
    );
  const whole = regress(columns);
  const weights = columns.map(({ name, group }, index) => ({
    name,
    group,
    weight: whole.weights[index] as number,
  }));
  const weightOf = (wanted: FeatureGroup | 'all'): number =>
    sum(weights.map(({ group, weight }) => (wanted === 'all' || group === wanted ? Math.abs(weight) : 0)));
  const groups = [...groupBy(columns, ({ group }) => group)].map(([group, own]) => ({
    group,
    features: own.length,
    r2: regress(own).r2,
    weight: weightOf(group),
  }));
  return {
    weights,
    groups: [...groups, { group: 'all', features: columns.length, r2: whole.r2, weight: weightOf('all') }],
    alpha: whole.alpha,
  };
}

function designColumns(outcomes: CaseScore[]): DesignColumn[] {
  const tasks = [...new Set(outcomes.map(({ task }) => task))];
  const column = (feature: Feature, read: (outcome: CaseScore) => number | boolean): DesignColumn[] => {
    const values = standardize(outcomes.map((outcome) => Number(read(outcome))));
    return values ? [{ ...feature, values }] : [];
  };
  return [
    ...NUMERIC_FEATURES.flatMap((feature) => column(feature, ({ task }) => scaledValue(feature, task))),
    ...CATEGORIES.flatMap(({ name, group, levelsOf }) =>
      [...groupBy(tasks.flatMap(levelsOf), (level) => level)]
        .filter(([level, members]) => level && members.length >= LEAST_TASKS)
        .sort(([, a], [, b]) => b.length - a.length)
        .slice(0, MOST_LEVELS)
        .flatMap(([level]) =>
          column({ name: `${name}: ${level}`, group }, ({ task }) => levelsOf(task).includes(level)),
        ),
    ),
    ...[...new Set(outcomes.map(({ agent }) => agent))].flatMap((name) =>
      column({ name, group: 'agent' }, ({ agent }) => agent === name),
    ),
  ];
}
