import { sum } from '../stats/index.js';
import { tableOf } from '../tables/index.js';
import { type IntervalChart, SCATTER_HEIGHT, type ScatterPoint, type Series } from './chart.js';
import type { Figure } from './document.js';

const ROWS_DRAWN = 30;

export interface Shares {
  id: string;
  title: string;
  caption?: string;
  /** What a row is, such as `Agent`. */
  rowTitle: string;
  /** What is counted, such as `trials`. */
  unit: string;
  series: Series[];
  rows: { label: string; counts: number[]; link?: string }[];
}

/** A bar of shares for each row, over a table of the counts. A series that never occurs is left out. */
export function sharesFigure({ rowTitle, unit, series, rows, ...heading }: Shares): Figure {
  const occurs = (_item: unknown, index: number): boolean => rows.some(({ counts }) => counts[index]);
  const kept = series.filter(occurs);
  const counted = rows.map((row) => ({ ...row, counts: row.counts.filter(occurs) }));
  const cut = rows.length > ROWS_DRAWN && `The first ${ROWS_DRAWN} of ${rows.length} are drawn.`;
  return {
    type: 'figure',
    ...heading,
    caption: [heading.caption, cut].filter(Boolean).join(' '),
    chart: { type: 'shares', unit, series: kept, rows: counted.slice(0, ROWS_DRAWN) },
    data: tableOf({ id: heading.id, title: heading.title }, counted, [
      { title: rowTitle, cell: ({ label, link }) => ({ text: label, link }) },
      { title: `All ${unit}`, format: 'count', cell: ({ counts }) => sum(counts) },
      ...kept.map(({ name }, index) => ({
        title: name,
        format: 'count' as const,
        cell: ({ counts }: Shares['rows'][number]) => counts[index],
      })),
    ]),
  };
}

/** A score against the cost of a trial, which is each point's `x`. There is no figure if nothing cost anything. */
export function costFigure(id: string, score: string, points: ScatterPoint[]): Figure[] {
  if (!points.some(({ x }) => x > 0)) return [];
  const x = { label: 'Cost of a trial', scale: 'cost' } as const;
  const caption = 'Failed attempts are on the bill. A model with no known price is left out.';
  const title = `${score} against cost`;
  return [{ type: 'figure', id, title, caption, chart: { type: 'scatter', x, yLabel: score, points } }];
}

/** Scores with their intervals, as tall as a scatter chart beside it. */
export function intervalsFigure(
  heading: Pick<Figure, 'id' | 'title' | 'caption'>,
  chart: Pick<IntervalChart, 'label' | 'series' | 'rows'>,
): Figure {
  return { type: 'figure', ...heading, chart: { type: 'intervals', ...chart, height: SCATTER_HEIGHT } };
}
