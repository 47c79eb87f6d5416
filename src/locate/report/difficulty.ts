import { type Block, COLORS, note } from '../../document/index.js';
import { counted } from '../../host/index.js';
import { correlation, mean, quantile } from '../../stats/index.js';
import { formatNumber, type Table, tableOf } from '../../tables/index.js';
import {
  type Difficulty,
  FOLDS,
  fitDifficulty,
  type MeasuredTask,
  NUMERIC_FEATURES,
  scaledValue,
} from './difficulty-model.js';
import type { LocateBoard } from './locate-board.js';
import { contenderScores } from './tasks.js';

const LEAST_TASKS = 30;
const LEAST_PROJECTS = 10;
const WEIGHTS_DRAWN = 14;

const GROUPS = [
  { group: 'repository', name: 'repository', color: COLORS.blue },
  { group: 'task', name: 'weakness, severity and labels', color: COLORS.green },
  { group: 'agent', name: 'agent', color: COLORS.orange },
];

export function difficultyBlocks(board: LocateBoard): Block[] {
  const tasks = [...board.facts.values()].filter(
    (task): task is MeasuredTask => task.features !== undefined && contenderScores(board, task).length > 0,
  );
  if (tasks.length === 0) {
    const text =
      'This needs an agent’s scores on tasks whose repositories were measured. Imported results lack that: add a run of baseline:largest on the same cases and protocol.';
    return [note(text, 'muted')];
  }
  const projects = new Set(tasks.map(({ project }) => project)).size;
  if (tasks.length < LEAST_TASKS || projects < LEAST_PROJECTS) {
    const text = `The regression needs ${LEAST_TASKS} tasks of ${LEAST_PROJECTS} repositories. Here are ${counted(tasks.length, 'task')} of ${projects}, so read the correlations as hints.`;
    return [note(text, 'muted'), featureTable(board, tasks)];
  }
  const outcomes = board.contenders.flatMap(({ name, taskF1 }) =>
    tasks.flatMap((task) => {
      const f1 = taskF1.get(task.id);
      return f1 === undefined ? [] : { task, agent: name, f1 };
    }),
  );
  return [...regressionBlocks(fitDifficulty(outcomes), outcomes.length), featureTable(board, tasks)];
}

function regressionBlocks(difficulty: Difficulty, observations: number): Block[] {
  const weights = difficulty.weights.toSorted((a, b) => Math.abs(b.weight) - Math.abs(a.weight));
  const kept = weights.filter(({ weight }) => weight !== 0);
  const heading = { id: 'difficulty-weights', title: 'What predicts File F1' };
  const figure: Block = {
    type: 'figure',
    ...heading,
    caption: `The Lasso kept ${kept.length} of ${weights.length} features${kept.length > WEIGHTS_DRAWN ? '; these weigh most' : ''}. Of features that move together, it tends to keep one.`,
    chart: {
      type: 'bars',
      label: 'Change in File F1 for one standard deviation',
      series: GROUPS,
      rows: kept.slice(0, WEIGHTS_DRAWN).map(({ name, group, weight }) => ({
        label: name,
        value: weight,
        series: GROUPS.findIndex((one) => one.group === group),
      })),
    },
    data: tableOf(heading, weights, [
      { title: 'Feature', cell: ({ name }) => name },
      { title: 'Group', cell: ({ group }) => group },
      { title: 'Weight', format: 'signed', cell: ({ weight }) => weight },
    ]),
  };
  const caption = `A Lasso on ${counted(observations, 'score')} of an agent on a task, with standardized features. Its penalty (${difficulty.alpha.toPrecision(2)}) is chosen by ${FOLDS}-fold cross-validation that holds out whole repositories. R² is on those folds, for each group alone. Weight is the sum of absolute weights in the regression on all, which favours a group with more features.`;
  const beside = { id: 'difficulty-groups', title: 'The repository beside the agent', caption, half: true };
  const groupTable = tableOf(beside, difficulty.groups, [
    { title: 'Predictors', cell: ({ group }) => GROUPS.find((one) => one.group === group)?.name ?? group },
    { title: 'Features', format: 'count', cell: ({ features }) => features },
    { title: 'Held-out R²', format: 'score', cell: ({ r2 }) => r2 },
    { title: 'Weight', format: 'score', cell: ({ weight }) => weight },
  ]);
  return [note(finding(difficulty)), ...(kept.length > 0 ? [figure] : []), groupTable];
}

function finding({ groups }: Difficulty): string {
  const [repository, agent] = ['repository', 'agent'].map((name) =>
    groups.find(({ group }) => group === name),
  );
  const explained = (r2 = 0): string => formatNumber(Math.max(0, r2), 'percent');
  const alone = `Repository features explain ${explained(repository?.r2)} of the held-out variance in File F1`;
  if (!agent) return `${alone}. With a second agent, their weight is set beside the agent’s.`;
  const ratio =
    agent.weight > 0
      ? ` The repository carries ${((repository?.weight ?? 0) / agent.weight).toFixed(1)} times the agent’s weight.`
      : '';
  return `${alone}, and the choice of agent ${explained(agent.r2)}.${ratio}`;
}

function featureTable(board: LocateBoard, tasks: MeasuredTask[]): Table {
  const scores = tasks.map((task) => mean(contenderScores(board, task)));
  const rows = NUMERIC_FEATURES.map((feature) => {
    const values = tasks.map(feature.valueOf);
    const median = quantile(values, 0.5);
    const meanWhere = (above: boolean): number | null => {
      const own = scores.filter((_score, index) => (values[index] as number) > median === above);
      return own.length > 0 ? mean(own) : null;
    };
    const r = correlation(
      tasks.map((task) => scaledValue(feature, task)),
      scores,
    );
    return { name: feature.name, median, r, below: meanWhere(false), above: meanWhere(true) };
  }).sort((a, b) => Math.abs(b.r ?? 0) - Math.abs(a.r ?? 0));
  const caption =
    'Against each task’s mean File F1. Code concentration is the share of source bytes in the five largest files. Counts and sizes are correlated by their logarithm.';
  return tableOf({ id: 'features', title: 'Features, one at a time', caption }, rows, [
    { title: 'Feature', cell: ({ name }) => name },
    {
      title: 'Median',
      format: 'decimal',
      cell: ({ median }) => ({
        value: median,
        text: median < 100 ? String(Number(median.toFixed(2))) : formatNumber(median),
      }),
    },
    { title: 'Correlation', format: 'signed', cell: ({ r }) => r },
    { title: 'File F1 up to the median', format: 'score', look: 'shade', cell: ({ below }) => below },
    { title: 'File F1 above it', format: 'score', look: 'shade', cell: ({ above }) => above },
  ]);
}
