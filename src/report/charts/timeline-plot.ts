import * as Plot from '@observablehq/plot';
import { SCATTER_HEIGHT, type TimelineChart } from '../../document/index.js';
import { type Drawing, GRID, ticksAcross } from './drawing.js';
import { chartText } from './labels.js';

const MARGINS = { marginLeft: 52, marginRight: 30, marginTop: 12, marginBottom: 42 };
/** In pixels. Series stand side by side, so that equal scores do not hide each other. */
const SERIES_GAP = 5;

export function timelinePlot(
  { xLabel, yLabel, series, points, means }: TimelineChart,
  width: number,
): Drawing {
  const x = ({ day }: { day: string }): Date => new Date(day);
  const marks = series.flatMap(({ color }, index) => {
    const dx = SERIES_GAP * (index - (series.length - 1) / 2);
    const ownPoints = points.filter((point) => point.series === index);
    const ownMeans = means.filter((mean) => mean.series === index);
    const title = ({ label }: (typeof points)[number]): string => chartText(label, 200);
    return [
      Plot.dot(ownPoints, { x, y: 'value', dx, r: 2, fill: color, fillOpacity: 0.4, title }),
      Plot.ruleX(ownMeans, {
        x,
        y1: ({ interval }) => interval?.[0],
        y2: ({ interval }) => interval?.[1],
        dx,
        stroke: color,
        strokeOpacity: 0.45,
        strokeWidth: 1.5,
      }),
      Plot.line(ownMeans, { x, y: 'value', dx, stroke: color, strokeWidth: 2 }),
      Plot.dot(ownMeans, { x, y: 'value', dx, r: 4, fill: color }),
    ];
  });
  return {
    legend: series,
    options: {
      height: SCATTER_HEIGHT + 46,
      ...MARGINS,
      inset: 14,
      x: { type: 'utc', label: xLabel, ticks: ticksAcross(width) - 1, tickFormat: '%Y-%m-%d' },
      y: { domain: [0, 1], label: yLabel, ticks: 5, labelAnchor: 'center', labelArrow: 'none', tickSize: 0 },
      marks: [Plot.gridY({ ...GRID, ticks: 5 }), ...marks],
    },
  };
}
