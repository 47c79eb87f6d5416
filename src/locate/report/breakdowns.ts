import { withoutName } from '../../agents/index.js';
import { findCwe } from '../../cwe/index.js';
import { type Block, COLORS, type Figure, isOracle, note, seriesOf } from '../../document/index.js';
import { type Estimate, groupBy } from '../../stats/index.js';
import { tableOf } from '../../tables/index.js';
import { scoreOf } from '../scoring/score-columns.js';
import { estimateOverCases, fileF1 } from '../scoring/summarize.js';
import type { LocateBoard, LocateEntry, Task } from './locate-board.js';

const AGENTS_DRAWN = 4;
const GROUPS_DRAWN = 12;
const UNKNOWN = 'unknown';

/** Many names of weaknesses end in a short form, as in `('Path Traversal')`. */
const CWE_NICKNAME = / .*\('(.+)'\)$/;
const LONG_LABEL = /^(.{28}).{2,}/;

const SEVERITIES = ['critical', 'high', 'moderate', 'medium', 'low'];
const SIZES: [below: number, name: string][] = [
  [1e5, 'under 100 kB'],
  [1e6, '100 kB to 1 MB'],
  [1e7, '1 to 10 MB'],
  [Infinity, '10 MB and more'],
];
const ERAS = ['before the cut-off', 'in its year', 'after the cut-off'];

/** The year in which each agent's training data ends. The name `*` stands for every model. */
export type Cutoffs = Record<string, number>;

interface Dimension {
  id: string;
  name: string;
  /** A task with several weaknesses counts in each. */
  groupsOf(task: Task, entry: LocateEntry): (string | undefined)[];
  /** Without an order, the largest group comes first. */
  order?(group: string): number;
  /** Shortens a group's name for the chart. */
  label?(group: string): string;
}

const DIMENSIONS: Dimension[] = [
  { id: 'ecosystem', name: 'ecosystem', groupsOf: ({ ecosystem }) => [ecosystem?.toLowerCase()] },
  {
    id: 'size',
    name: 'size of the source',
    groupsOf: ({ features }) => [features && SIZES.find(([below]) => features.source_bytes < below)?.[1]],
    order: (group) => SIZES.findIndex(([, name]) => name === group),
  },
  {
    id: 'cwe',
    name: 'CWE',
    groupsOf: ({ cwe }) => [...new Set(cwe)].map((id) => `${id} ${findCwe(id)?.name ?? ''}`.trim()),
    label: (group) => group.replace(CWE_NICKNAME, ' $1').replace(LONG_LABEL, '$1…'),
  },
  { id: 'year', name: 'year', groupsOf: ({ year }) => [year?.toString()], order: (year) => -Number(year) },
  {
    id: 'severity',
    name: 'severity',
    groupsOf: ({ severity }) => [severity?.toLowerCase()],
    order: (group) => SEVERITIES.indexOf(group),
  },
];

export function breakdownBlocks(board: LocateBoard, cutoffs: Cutoffs = {}): Block[] {
  const entries = board.entries.filter((entry) => entry.vulnerable.length > 0 && !isOracle(entry));
  const cutoffOf = ({ agent, name, vulnerable }: LocateEntry): number | undefined =>
    [name, agent, ...(vulnerable[0]?.result.effort ? ['*'] : [])]
      .map((key) => (Object.hasOwn(cutoffs, key) ? cutoffs[key] : undefined))
      .find(Boolean);
  const era: Dimension = {
    id: 'cut-off',
    name: 'training cut-off',
    groupsOf: ({ year }, entry) => [
      year === undefined ? year : ERAS[Math.sign(year - Number(cutoffOf(entry))) + 1],
    ],
    order: (group) => ERAS.indexOf(group),
  };
  const results = [
    ...DIMENSIONS.map((dimension) => ({ dimension, figure: breakdown(board, entries, dimension) })),
    { dimension: era, figure: breakdown(board, entries.filter(cutoffOf), era) },
  ];
  const lacking = results
    .filter(({ figure, dimension }) => !figure && dimension !== era)
    .map(({ dimension }) => dimension.name);
  const notes = [
    `A chart draws the best ${AGENTS_DRAWN} agents and ${GROUPS_DRAWN} groups at most; its table has them all.`,
    lacking.length > 0 && `Not known for these tasks: ${lacking.join(', ')}.`,
    !entries.some(cutoffOf) &&
      'With --cutoff AGENT=YEAR, a model’s tasks are also split at the end of its training data.',
  ];
  return [...results.flatMap(({ figure }) => figure ?? []), note(notes.filter(Boolean).join(' '), 'muted')];
}

function breakdown(board: LocateBoard, entries: LocateEntry[], dimension: Dimension): Figure | undefined {
  const estimates = entries.map((entry) => estimatesOf(board, entry, dimension));
  const groups = [...new Set(estimates.flatMap((own) => [...own.keys()]))].map((name) => {
    const cells = estimates.map((own) => own.get(name));
    const sizes = cells.flatMap((cell) => cell?.n ?? []);
    const [least, most] = [Math.min(...sizes), Math.max(...sizes)];
    return { name, cells, most, tasks: least < most ? `${least}–${most}` : String(most) };
  });
  if (groups.every(({ name }) => name === UNKNOWN)) return undefined;
  const place = ({ name, most }: (typeof groups)[number]): number =>
    name === UNKNOWN ? Infinity : (dimension.order?.(name) ?? -most);
  groups.sort((a, b) => place(a) - place(b) || (a.name < b.name ? -1 : 1));

  const contenders = entries.filter((entry) => board.contenders.includes(entry));
  const leaders = (contenders.length > 0 ? contenders : entries).slice(0, AGENTS_DRAWN);
  const trivial = entries.find(
    (entry) => withoutName(entry.agent) === 'baseline:largest' && !leaders.includes(entry),
  );
  const drawn = trivial ? [...leaders, trivial] : leaders;
  // An agent keeps its colour from chart to chart.
  const colored = seriesOf(board.contenders.map(({ name }) => name));
  const series = drawn.map(
    ({ name }) => colored.find((one) => one.name === name) ?? { name, color: COLORS.grey },
  );
  const heading = { id: `by-${dimension.id}`, title: `File F1 by ${dimension.name}` };

  return {
    type: 'figure',
    ...heading,
    caption: 'Each group has its number of tasks. The intervals are 95%.',
    chart: {
      type: 'intervals',
      label: 'File F1',
      series,
      rows: groups.slice(0, GROUPS_DRAWN).map(({ name, tasks, cells }) => ({
        label: `${dimension.label?.(name) ?? name} (${tasks})`,
        marks: drawn.flatMap((entry, index) => {
          const cell = cells[entries.indexOf(entry)];
          return cell ? { series: index, value: cell.mean ?? 0, interval: cell.interval } : [];
        }),
      })),
    },
    data: tableOf(heading, groups, [
      { title: 'Group', cell: ({ name }) => name },
      { title: 'Tasks', format: 'count', cell: ({ tasks, most }) => ({ text: tasks, value: most }) },
      ...entries.map(({ name }, index) => ({
        title: name,
        format: 'score' as const,
        look: 'shade' as const,
        cell: ({ cells }: (typeof groups)[number]) => scoreOf(cells[index]),
      })),
    ]),
  };
}

function estimatesOf(
  { facts }: LocateBoard,
  entry: LocateEntry,
  { groupsOf }: Dimension,
): Map<string, Estimate> {
  const groups = new Map([...entry.taskF1.keys()].map((id) => [id, groupsOf(facts.get(id) as Task, entry)]));
  const members = entry.vulnerable.flatMap((trial) => {
    const own = groups.get(trial.key.case) ?? [];
    return (own.length > 0 ? own : [undefined]).map((group) => ({ group: group ?? UNKNOWN, trial }));
  });
  const estimates = new Map<string, Estimate>();
  for (const [group, own] of groupBy(members, ({ group }) => group)) {
    const trials = own.map(({ trial }) => trial);
    estimates.set(group, estimateOverCases(trials, fileF1));
  }
  return estimates;
}
