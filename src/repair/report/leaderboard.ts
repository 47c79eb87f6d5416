import {
  type Block,
  cautions,
  costFigure,
  errorTable,
  type Figure,
  filteredRoute,
  intervalsFigure,
  isBaseline,
  isOracle,
  note,
  ranksOf,
  type ScatterPoint,
  seriesOf,
} from '../../document/index.js';
import { isClosedBook, memoryBlocks } from '../../memory/index.js';
import { trialCost } from '../../runs/index.js';
import { sum } from '../../stats/index.js';
import { type ColumnOf, type RichCell, type Table, tableIfAny, tableOf } from '../../tables/index.js';
import { describeEarlierTests, gradedByEarlierTests } from '../results/earlier-tests.js';
import { SCORE_COLUMNS } from '../results/score-columns.js';
import { STRONG_MEANS } from '../results/strength.js';
import { contenderOf, REPAIR_TERMS } from '../results/summarize-memory.js';
import { patchTrials, type SolveRate } from '../results/summary.js';
import type { RepairBoard, RepairEntry } from './repair-board.js';

const rateCell = (score?: SolveRate): RichCell => ({ value: score?.solve_rate, interval: score?.interval });

export function leaderboardBlocks(board: RepairBoard): Block[] {
  const scored = board.entries.filter(({ score }) => score.scored > 0);
  const contenders = board.entries.map(({ agent, name, planned, trials }) => ({
    ...contenderOf(agent, planned, trials),
    agent: name,
  }));
  const earlier = board.entries.flatMap(({ trials, source }) =>
    gradedByEarlierTests(patchTrials(trials), source.run.manifest.pins),
  );
  return [
    ...board.apart,
    ...cautions(board.entries),
    ...describeEarlierTests([...new Set(earlier)].sort()).map((text) => note(text, 'warn')),
    leaderboard(board),
    ...memoryBlocks(contenders, REPAIR_TERMS),
    ...(scored.length > 0 ? [promptFigure(board.prompts, scored)] : []),
    ...costFigure('solve-rate-against-cost', 'Solve rate', scored.flatMap(costPoint)),
    ...usageTable(board.entries.filter(({ score }) => score.usage.input_tokens > 0)),
    ...errorTable(board.entries),
  ];
}

function leaderboard({ id, entries, prompts }: RepairBoard): Table {
  const ranks = ranksOf(entries.map((entry) => (isOracle(entry) ? null : entry.score.solve_rate)));
  const mostRepeats = Math.max(...entries.map(({ score }) => Object.keys(score.pass_at_k).length));
  const unscored = ({ planned, trials }: RepairEntry): number =>
    planned.length - trials.filter(({ status }) => status === 'scored').length;
  const tagsOf = (entry: RepairEntry): string[] =>
    [
      isOracle(entry) && 'told the answer',
      entry.trials.some((trial) => trial.status === 'scored' && !trial.result.confined) && 'unconfined',
      unscored(entry) > 0 && 'incomplete',
    ].filter((tag) => tag !== false);
  const caption =
    'Solved: every hidden security test passes, and no test that passed before fails. Brackets are 95% intervals that allow for several trials of one task.';
  return tableOf({ id: 'leaderboard', title: 'Leaderboard', caption }, entries, [
    { title: 'Rank', format: 'count', optional: true, cell: (entry) => ranks[entries.indexOf(entry)] },
    {
      title: 'Agent',
      cell: (entry) => ({
        text: entry.name,
        tags: tagsOf(entry),
        link: filteredRoute(id, 'trials', { Agent: entry.name }),
      }),
    },
    { title: 'Solve rate', format: 'percent', look: 'gauge', cell: ({ score }) => rateCell(score) },
    {
      title: 'On strong tasks',
      format: 'percent',
      optional: true,
      help: STRONG_MEANS,
      cell: ({ score }) => (score.strong.scored > 0 ? rateCell(score.strong) : null),
    },
    ...(prompts.length > 1 ? prompts : []).map(
      (prompt): ColumnOf<RepairEntry> => ({
        title: prompt,
        format: 'percent',
        cell: ({ byPrompt }) => rateCell(byPrompt.get(prompt)),
      }),
    ),
    {
      title: `pass@${mostRepeats}`,
      format: 'percent',
      optional: true,
      cell: ({ score }) => (mostRepeats > 1 ? score.pass_at_k[mostRepeats] : null),
    },
    { title: 'Solved', format: 'count', cell: ({ score }) => score.solved },
    { title: 'Scored', format: 'count', cell: ({ score }) => score.scored },
    {
      title: 'Flagged',
      format: 'count',
      optional: true,
      help: 'Tampered with the tests',
      cell: ({ score }) => score.flagged || null,
    },
    {
      ...SCORE_COLUMNS.verbatim,
      cell: (entry) => (isBaseline(entry) ? null : SCORE_COLUMNS.verbatim.cell(entry)),
    },
    SCORE_COLUMNS.refused,
    { title: 'Unscored', format: 'count', optional: true, cell: (entry) => unscored(entry) || null },
  ]);
}

function promptFigure(prompts: string[], entries: RepairEntry[]): Figure {
  const rows = entries.map(({ name, byPrompt }) => ({
    label: name,
    marks: prompts.flatMap((prompt, series) => {
      const { solve_rate: value = null, interval = null } = byPrompt.get(prompt) ?? {};
      return value === null ? [] : { series, value, interval };
    }),
  }));
  const title = prompts.length > 1 ? 'Solve rate by prompt type' : `Solve rate with the ${prompts[0]} prompt`;
  const heading = { id: 'solve-rate', title, caption: 'Lines are 95% intervals.' };
  return intervalsFigure(heading, { label: 'Solve rate', series: seriesOf(prompts), rows });
}

function costPoint(entry: RepairEntry): ScatterPoint | [] {
  const { usage, solve_rate, interval } = entry.score;
  if (usage.cost_usd === null || isOracle(entry)) return [];
  const kind = isBaseline(entry) ? 'baseline' : 'agent';
  const withCode = entry.trials.filter(({ key }) => !isClosedBook(key));
  const cost = sum(withCode.map(trialCost)) / withCode.length;
  return { label: entry.name, kind, x: cost, y: solve_rate ?? 0, yInterval: interval };
}

function usageTable(entries: RepairEntry[]): Table[] {
  const each = (cost: number | null, count: number): number | null =>
    cost === null || count === 0 ? null : cost / count;
  return tableIfAny(
    { id: 'usage', title: 'Tokens and cost', caption: 'Failed attempts are on the bill.' },
    entries,
    [
      { title: 'Agent', cell: ({ name }) => name },
      { title: 'Mean turns', format: 'decimal', cell: ({ score }) => score.mean_turns },
      SCORE_COLUMNS.tokensIn,
      {
        title: 'Of them cached',
        format: 'count',
        optional: true,
        cell: ({ score }) => score.usage.cached_input_tokens || null,
      },
      SCORE_COLUMNS.tokensOut,
      SCORE_COLUMNS.cost,
      {
        title: 'For a trial',
        format: 'usd',
        optional: true,
        cell: ({ score, trials }) => each(score.usage.cost_usd, trials.length),
      },
      {
        title: 'For a solve',
        format: 'usd',
        optional: true,
        cell: ({ score }) => each(score.usage.cost_usd, score.solved),
      },
    ],
  );
}
