import {
  type Block,
  COLORS,
  type Figure,
  filteredRoute,
  note,
  type TimelineChart,
} from '../../document/index.js';
import { type Contender, estimateOn, type Memory } from '../../memory/index.js';
import { groupBy, mean } from '../../stats/index.js';
import { type Table, tableOf } from '../../tables/index.js';
import { scoreOf } from '../scoring/score-columns.js';
import type { LocateBoard, LocateEntry } from './locate-board.js';

const SERIES = [
  { name: 'with the code', color: COLORS.blue },
  { name: 'closed book', color: COLORS.orange },
];
/** Fixes of no more years than this are grouped by quarter. */
const FEW_YEARS = 2;

/** A model that was asked without the code. */
interface Asked {
  name: string;
  memory: Memory;
  /** By case: the day of its fix, or only the year. */
  dates: Map<string, string>;
}

export function memoryContenders({ entries }: LocateBoard): Contender[] {
  return entries.map(({ contender, name }) => ({ ...contender, agent: name }));
}

export function memoryPageBlocks(board: LocateBoard): Block[] {
  const models = board.entries.flatMap((entry): Asked[] => {
    const { memory } = entry.contender;
    return memory ? [{ name: entry.name, memory, dates: fixDates(entry) }] : [];
  });
  const figures = models.flatMap(dateFigure);
  const noChart = note('No case has a date and both scores, so there is no chart against the date.', 'muted');
  return [...(figures.length > 0 ? figures : [noChart]), caseTable(board, models)];
}

function fixDates({ scored }: LocateEntry): Map<string, string> {
  const dates = new Map<string, string>();
  for (const { key, result } of scored) {
    const date = result.case.fix_date ?? dates.get(key.case) ?? result.case.year?.toString();
    if (date !== undefined) dates.set(key.case, date);
  }
  return dates;
}

/** Both lines rest on the same cases: those with a date and both scores. */
function dateFigure({ name, memory: { withCode, closedBook }, dates }: Asked, index: number): Figure[] {
  const cases = [...dates]
    .filter(([id]) => withCode.has(id) && closedBook.has(id))
    .map(([id, date]) => ({ id, day: date.includes('-') ? date : `${date}-07-01` }))
    .sort((a, b) => a.day.localeCompare(b.day));
  if (cases.length === 0) return [];
  const yearOf = (day: string): string => day.slice(0, 4);
  const quarterOf = (day: string): string => `${yearOf(day)} Q${Math.ceil(Number(day.slice(5, 7)) / 3)}`;
  const byYear = new Set(cases.map(({ day }) => yearOf(day))).size > FEW_YEARS;
  const periods = [...groupBy(cases, ({ day }) => (byYear ? yearOf(day) : quarterOf(day)))].map(
    ([period, own]) => ({
      period,
      count: own.length,
      day: new Date(mean(own.map(({ day }) => Date.parse(day)))).toISOString(),
      estimates: [withCode, closedBook].map((scores) =>
        estimateOn(
          scores,
          own.map(({ id }) => id),
        ),
      ),
    }),
  );
  const chart: TimelineChart = {
    type: 'timeline',
    xLabel: 'Date of the fix',
    yLabel: 'File F1',
    series: SERIES,
    points: [withCode, closedBook].flatMap((scores, series) =>
      cases.map(({ id, day }) => ({ label: id, series, day, value: scores.get(id)?.value ?? 0 })),
    ),
    means: periods.flatMap(({ day, estimates }) =>
      estimates.map(({ mean: value, interval }, series) => ({ series, day, value: value ?? 0, interval })),
    ),
  };
  const heading = { id: `by-fix-date-${index + 1}`, title: `${name}: File F1 against the date of the fix` };
  const caption = `A small dot is a case, of ${cases.length} in all; large ones are means by ${byYear ? 'year' : 'quarter'}, with 95% intervals. A case with only a year stands at its middle.`;
  const data = tableOf(heading, periods, [
    { title: 'Period', cell: ({ period }) => period },
    { title: 'Cases', format: 'count', cell: ({ count }) => count },
    { title: 'With the code', format: 'score', cell: ({ estimates }) => scoreOf(estimates[0]) },
    { title: 'Closed book', format: 'score', cell: ({ estimates }) => scoreOf(estimates[1]) },
  ]);
  return [{ type: 'figure', ...heading, caption, chart, data }];
}

function caseTable(board: LocateBoard, models: Asked[]): Table {
  const rows = models.flatMap((model) =>
    [...model.memory.recall].map(([id, recall]) => ({ ...model, id, recall })),
  );
  const heading = {
    id: 'memory-by-task',
    title: 'Each task, with the code and without',
    caption: 'File F1, as means over repeats.',
  };
  return tableOf(heading, rows, [
    {
      title: 'Task',
      cell: ({ id, name }) => ({
        text: id,
        link: filteredRoute(board.id, 'trials', { Task: id, Agent: name }),
      }),
    },
    { title: 'Agent', facet: true, cell: ({ name }) => name },
    { title: 'Project', optional: true, cell: ({ id }) => board.facts.get(id)?.project },
    { title: 'Fixed', optional: true, cell: ({ id, dates }) => dates.get(id) },
    { title: 'Memory', facet: true, cell: ({ recall }) => recall },
    {
      title: 'Closed book',
      format: 'score',
      look: 'shade',
      cell: ({ id, memory }) => memory.closedBook.get(id)?.value,
    },
    {
      title: 'With the code',
      format: 'score',
      look: 'shade',
      cell: ({ id, memory }) => memory.withCode.get(id)?.value,
    },
  ]);
}
