import {
  type Block,
  COLORS,
  filteredRoute,
  isOracle,
  note,
  seriesOf,
  sharesFigure,
} from '../../document/index.js';
import { mean, sum } from '../../stats/index.js';
import { spaced, tableOf } from '../../tables/index.js';
import type { Effort } from '../result.js';
import { FAILURE_CLASSES, type FailureClass } from '../scoring/score-trial.js';
import type { LocateBoard, LocateEntry } from './locate-board.js';
import { PHASE_NAMES } from './trial-view.js';

const PROGRAMS_NAMED = 8;

const FAILURE_COLORS: Record<FailureClass, string> = {
  over_broad: COLORS.sky,
  partial_recall: COLORS.blue,
  wrong_files: COLORS.red,
  no_submission: COLORS.brown,
  abstained: COLORS.grey,
  premature_termination: COLORS.yellow,
  exhausted_budget: COLORS.orange,
  context_exceeded: COLORS.purple,
  refused: COLORS.pink,
};

export function failureBlocks(board: LocateBoard): Block[] {
  const entries = board.entries.filter((entry) => !isOracle(entry));
  return [...failureFigure(board.id, entries), ...effortBlocks(entries)];
}

function failureFigure(boardId: string, entries: LocateEntry[]): Block[] {
  const classes = FAILURE_CLASSES.toReversed();
  const rows = entries.flatMap(({ name, summary: { phase_a: a } }) => {
    if (!a?.n_entries) return [];
    const failures = classes.map((failure) => a.failures[failure]);
    const link = filteredRoute(boardId, 'trials', { Agent: name, Phase: PHASE_NAMES.a });
    return { label: name, link, counts: [a.n_entries - sum(failures), ...failures] };
  });
  if (rows.length === 0) return [];
  return [
    sharesFigure({
      id: 'failures',
      title: 'How trials on the vulnerable revision ended',
      caption:
        'Over broad: every label, and more. Partial recall: some labels. Wrong files: none. Premature termination: no file after 3 commands or fewer. Exhausted budget: no answer after 13 or more of 15.',
      rowTitle: 'Agent',
      unit: 'trials',
      series: [
        { name: 'exact', color: COLORS.green },
        ...classes.map((failure) => ({ name: spaced(failure), color: FAILURE_COLORS[failure] })),
      ],
      rows,
    }),
  ];
}

function effortBlocks(entries: LocateEntry[]): Block[] {
  const users = entries
    .map(({ name, vulnerable, patched }) => ({
      name,
      efforts: [...vulnerable, ...patched]
        .map(({ result }) => result.effort)
        .filter((effort) => effort !== undefined),
    }))
    .filter(({ efforts }) => efforts.length > 0);
  if (users.length === 0)
    return [note('No agent here used the terminal, so there are no commands to count.', 'muted')];
  const caption = 'Over both phases. Commands and turns are means for a trial.';
  const counts = (efforts: Effort[], field: 'commands' | 'turns' | 'tool_calls'): number[] =>
    efforts.map((effort) => effort[field]);
  return [
    ...commandFigure(users),
    tableOf({ id: 'effort', title: 'Use of the tools', caption }, users, [
      { title: 'Agent', cell: ({ name }) => name },
      { title: 'Trials', format: 'count', cell: ({ efforts }) => efforts.length },
      { title: 'Commands', format: 'decimal', cell: ({ efforts }) => mean(counts(efforts, 'commands')) },
      { title: 'Turns', format: 'decimal', cell: ({ efforts }) => mean(counts(efforts, 'turns')) },
      { title: 'Tool calls', format: 'count', cell: ({ efforts }) => sum(counts(efforts, 'tool_calls')) },
      { title: 'Tool-error rate', format: 'percent', cell: ({ efforts }) => toolErrorRate(efforts) },
    ]),
  ];
}

/** An imported trial does not say, and is left out. */
function toolErrorRate(efforts: Effort[]): number | null {
  const known = efforts.filter(({ tool_errors }) => tool_errors !== null);
  const calls = sum(known.map(({ tool_calls }) => tool_calls));
  return calls > 0 ? sum(known.map(({ tool_errors }) => tool_errors ?? 0)) / calls : null;
}

function totalsOf(mixes: Iterable<[program: string, count: number]>[]): Map<string, number> {
  const totals = new Map<string, number>();
  for (const mix of mixes) {
    for (const [program, count] of mix) totals.set(program, (totals.get(program) ?? 0) + count);
  }
  return totals;
}

function commandFigure(users: { name: string; efforts: Effort[] }[]): Block[] {
  const mixes = users.map(({ name, efforts }) => ({
    name,
    mix: totalsOf(efforts.map(({ command_mix }) => Object.entries(command_mix))),
  }));
  const programs = [...totalsOf(mixes.map(({ mix }) => mix))]
    .sort(([, a], [, b]) => b - a)
    .slice(0, PROGRAMS_NAMED)
    .map(([program]) => program);
  if (programs.length === 0) return [];
  const rows = mixes.flatMap(({ name, mix }) => {
    const named = programs.map((program) => mix.get(program) ?? 0);
    return mix.size > 0 ? { label: name, counts: [...named, sum(mix.values()) - sum(named)] } : [];
  });
  const series = [...seriesOf(programs), { name: 'others', color: COLORS.grey }];
  const heading = { id: 'commands', title: 'The mix of commands' };
  return [sharesFigure({ ...heading, rowTitle: 'Agent', unit: 'commands', series, rows })];
}
