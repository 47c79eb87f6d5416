import {
  type Block,
  boardChapter,
  type Chapter,
  COLORS,
  filteredRoute,
  isOracle,
  note,
  type RunSource,
  type Shares,
  sharesFigure,
} from '../../document/index.js';
import { counted } from '../../host/index.js';
import { groupBy } from '../../stats/index.js';
import { type ColumnOf, spaced, type Table, tableOf } from '../../tables/index.js';
import { REPAIR_FAILURES, type RepairFailure, type RepairResult, scoreRepairTrials } from '../index.js';
import { describeStrength, STRONG_MEANS } from '../results/strength.js';
import { strengthByTask } from '../results/summary.js';
import { leaderboardBlocks } from './leaderboard.js';
import { type RepairBoard, type RepairEntry, repairBoards } from './repair-board.js';
import { repairTrialView } from './trial-view.js';

const FAILURE_COLORS: Record<RepairFailure, string> = {
  'no-edit': COLORS.grey,
  'wrong-place': COLORS.red,
  'partial-fix': COLORS.sky,
  regression: COLORS.orange,
  'out-of-turns': COLORS.yellow,
  'context-exceeded': COLORS.purple,
  tampering: COLORS.pink,
  refused: COLORS.blue,
  unclassified: COLORS.brown,
};

export function repairChapters(sources: RunSource<RepairResult>[]): Chapter[] {
  return repairBoards(sources).map((board) =>
    boardChapter(board, {
      context: [counted(board.taskIds.length, 'task'), counted(board.prompts.length, 'prompt type')],
      pages: [
        { id: 'leaderboard', title: 'Leaderboard', blocks: () => leaderboardBlocks(board) },
        { id: 'tasks', title: 'Tasks', blocks: () => [taskGrid(board)] },
        { id: 'failures', title: 'Failures', blocks: () => failureBlocks(board) },
      ],
      view: repairTrialView,
      namesFolders: sources.length > 1,
    }),
  );
}

function taskGrid({ id, entries, taskIds }: RepairBoard): Table {
  const link = (choices: Record<string, string>): string => filteredRoute(id, 'trials', choices);
  const columns = entries.map(({ name, trials }): ColumnOf<string> => {
    const byTask = groupBy(trials, ({ key }) => key.case);
    return {
      title: name,
      format: 'percent',
      look: 'shade',
      cell(task) {
        const { solved, scored, solve_rate: value } = scoreRepairTrials(byTask.get(task) ?? []);
        return {
          value,
          text: scored > 0 ? `${solved} of ${scored}` : 'unscored',
          link: link({ Task: task, Agent: name }),
        };
      },
    };
  });
  const strengths = strengthByTask(entries.flatMap(({ trials }) => trials));
  const caption = 'Over all prompt types and repeats. A cell leads to its trials.';
  return tableOf({ id: 'tasks', title: 'Trials solved, by task and agent', caption }, taskIds, [
    { title: 'Task', cell: (task) => ({ text: task, link: link({ Task: task }) }) },
    {
      title: 'Strength',
      optional: true,
      help: `The incomplete fixes that the tests catch. ${STRONG_MEANS}`,
      cell: (task) => (strengths.size > 0 ? describeStrength(strengths.get(task)) : null),
    },
    ...columns,
  ]);
}

function failureBlocks({ id, entries, prompts }: RepairBoard): Block[] {
  const row = (
    label: string,
    trials: RepairEntry['trials'],
    choice: Record<string, string>,
  ): Shares['rows'] => {
    const { scored, solved, failures } = scoreRepairTrials(trials);
    const counts = [solved, ...REPAIR_FAILURES.map((failure) => failures[failure])];
    return scored > 0 ? [{ label, counts, link: filteredRoute(id, 'trials', choice) }] : [];
  };
  const series = [
    { name: 'solved', color: COLORS.green },
    ...REPAIR_FAILURES.map((failure) => ({ name: spaced(failure), color: FAILURE_COLORS[failure] })),
  ];
  const attempts = entries.filter((entry) => !isOracle(entry)).flatMap(({ trials }) => trials);
  const byAgent = entries.flatMap(({ name, trials }) => row(name, trials, { Agent: name }));
  const byPrompt = (prompts.length > 1 ? prompts : []).flatMap((prompt) => {
    const own = attempts.filter(({ key }) => key.variant === prompt);
    return row(prompt, own, { Prompt: prompt });
  });
  const caption = 'Over all agents but the oracle.';
  const figures = [
    { id: 'failures', title: 'How trials ended, by agent', rowTitle: 'Agent', rows: byAgent },
    {
      id: 'failures-by-prompt',
      title: 'How trials ended, by prompt type',
      caption,
      rowTitle: 'Prompt',
      rows: byPrompt,
    },
  ].filter(({ rows }) => rows.length > 0);
  if (figures.length === 0) return [note('No trial is scored yet.', 'muted')];
  return figures.map((figure) => sharesFigure({ ...figure, unit: 'trials', series }));
}
