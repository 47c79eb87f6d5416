import {
  type Block,
  COLORS,
  cautions,
  costFigure,
  differenceOf,
  errorTable,
  type Figure,
  filteredRoute,
  intervalsFigure,
  note,
  ranksOf,
  type ScatterPoint,
} from '../../document/index.js';
import { isClosedBook, memoryBlocks } from '../../memory/index.js';
import { trialCost } from '../../runs/index.js';
import { sum } from '../../stats/index.js';
import { type Table, tableOf } from '../../tables/index.js';
import { scoreColumns } from '../scoring/score-columns.js';
import { standingOf } from '../scoring/summarize.js';
import { LOCATE_TERMS } from '../scoring/summarize-memory.js';
import { type LocateBoard, lacksRepositories } from './locate-board.js';
import { memoryContenders } from './memory.js';
import type { Published } from './published.js';
import { derivedBaselines, measuredStanding, publishedStanding, type Standing } from './standings.js';

const LEGEND =
  'File F1 is on the vulnerable revision; a true negative is “none” on the patched one. Brackets are 95% intervals, clustered by repository.';

const UNCLUSTERED =
  'Upstream’s result files name no repositories, so their intervals may be too narrow. --cases with the manifest mends that.';

export function leaderboardBlocks(board: LocateBoard, published?: Published): Block[] {
  const ours = [...board.entries.map(measuredStanding), ...derivedBaselines(board)];
  const theirs = published?.scores.map(publishedStanding) ?? [];
  const obstacle = published && publishedObstacle(board, published);
  const ranked = bestFirst(obstacle ? ours : [...ours, ...theirs]);
  const drawn = [...bestFirst(ours).filter(({ kind }) => kind !== 'oracle'), ...bestFirst(theirs)];
  const apart = { id: 'published', title: 'Published scores', caption: `Not ranked with ours: ${obstacle}.` };
  return [
    ...board.apart,
    ...cautions(board.entries),
    ...(lacksRepositories(board) ? [note(UNCLUSTERED, 'warn')] : []),
    standingsTable(board, { id: 'leaderboard', title: 'Leaderboard', caption: LEGEND }, ranked),
    ...memoryBlocks(memoryContenders(board), LOCATE_TERMS),
    ...tradeOffFigure(drawn, obstacle ? `Published scores are for context only: ${obstacle}.` : ''),
    ...intervalFigure(ranked),
    ...costFigure('f1-against-cost', 'File F1', pointsOf(drawn, costOfTrial)),
    ...(obstacle ? [standingsTable(board, apart, bestFirst(theirs))] : []),
    ...errorTable(board.entries),
  ];
}

/** Why published scores cannot be ranked with this board's, if they cannot. */
function publishedObstacle(board: LocateBoard, { protocol, tasks }: Published): string | undefined {
  const difference = differenceOf(board, {
    protocol,
    tasks: new Set(tasks ?? board.tasks),
    answers: new Map(),
  });
  if (difference) return `they were measured with ${difference}`;
  return tasks ? undefined : 'their tasks are not known (--published-cases names them)';
}

function bestFirst(standings: Standing[]): Standing[] {
  const order = ({ kind, f1, cleared }: Standing): number =>
    standingOf(f1.value, cleared.value, kind === 'oracle');
  return standings.toSorted((a, b) => order(b) - order(a));
}

function standingsTable(
  board: LocateBoard,
  heading: Pick<Table, 'id' | 'title' | 'caption'>,
  standings: Standing[],
): Table {
  const ranks = ranksOf(standings.map(({ kind, f1 }) => (kind === 'oracle' ? null : (f1.value ?? null))));
  return tableOf(heading, standings, [
    { title: 'Rank', format: 'count', optional: true, cell: (row) => ranks[standings.indexOf(row)] },
    {
      title: 'Agent',
      cell: ({ name, tags, entry }) => ({
        text: name,
        tags,
        link: entry && filteredRoute(board.id, 'trials', { Agent: name }),
      }),
    },
    ...scoreColumns(standings),
  ]);
}

/** File F1 against another figure, for the standings that have both. */
function pointsOf(standings: Standing[], xOf: (standing: Standing) => Standing['f1']): ScatterPoint[] {
  return standings.flatMap((standing) => {
    const { name: label, kind, f1 } = standing;
    const { value, interval } = xOf(standing);
    if (kind === 'oracle' || typeof value !== 'number' || typeof f1.value !== 'number') return [];
    return { label, kind, x: value, y: f1.value, xInterval: interval, yInterval: f1.interval };
  });
}

function costOfTrial({ entry }: Standing): Standing['f1'] {
  if (typeof entry?.summary.usage.cost_usd !== 'number') return { value: null };
  const withCode = entry.trials.filter(({ key }) => !isClosedBook(key));
  return { value: sum(withCode.map(trialCost)) / withCode.length };
}

function tradeOffFigure(standings: Standing[], remark: string): Figure[] {
  const points = pointsOf(standings, ({ cleared }) => cleared);
  if (points.length === 0) return [];
  const heading = { id: 'f1-against-true-negatives', title: 'File F1 against true negative rate' };
  const caption = `Up is better at finding the fault, right at seeing that it is gone. ${remark}`.trim();
  const x = { label: 'True negative rate', scale: 'fraction' } as const;
  return [{ type: 'figure', ...heading, caption, chart: { type: 'scatter', x, yLabel: 'File F1', points } }];
}

function intervalFigure(standings: Standing[]): Figure[] {
  const kinds = ['agent', 'baseline', 'published'];
  const rows = standings.flatMap(({ name, kind, f1: { value, interval = null } }) =>
    kind !== 'oracle' && typeof value === 'number'
      ? { label: name, marks: [{ series: kinds.indexOf(kind), value, interval }] }
      : [],
  );
  const series = [
    { name: 'agent', color: COLORS.blue },
    { name: 'baseline', color: COLORS.grey },
    { name: 'published', color: COLORS.orange },
  ];
  const caption = 'Where intervals overlap, “vulntrial compare” can still tell two agents apart.';
  const heading = { id: 'file-f1', title: 'File F1 with 95% intervals', caption };
  return rows.length > 0 ? [intervalsFigure(heading, { label: 'File F1', series, rows })] : [];
}
