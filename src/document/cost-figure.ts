import type { ScatterPoint } from './chart.js';
import type { Figure } from './document.js';

/** A score against the cost of a trial, which is each point's `x`. There is no figure if nothing cost anything. */
export function costFigure(id: string, score: string, points: ScatterPoint[]): Figure[] {
  if (!points.some(({ x }) => x > 0)) return [];
  const x = { label: 'Cost of a trial', scale: 'cost' } as const;
  const caption = 'Failed attempts are on the bill. A model with no known price is left out.';
  const title = `${score} against cost`;
  return [{ type: 'figure', id, title, caption, chart: { type: 'scatter', x, yLabel: score, points } }];
}
