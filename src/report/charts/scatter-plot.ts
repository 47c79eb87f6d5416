import * as Plot from '@observablehq/plot';
import { COLORS, SCATTER_HEIGHT, type ScatterChart, type ScatterPoint } from '../../document/index.js';
import { type Drawing, fractionTop, GRID } from './drawing.js';
import { chartText, placeLabels } from './labels.js';

const HEIGHT = SCATTER_HEIGHT + 46;
const MARGINS = { marginLeft: 52, marginRight: 14, marginTop: 12, marginBottom: 42 };
/** Keeps a point at 0 or 1, and its label, off the axes. */
const INSET = 14;

const KINDS = {
  published: { name: 'published', color: COLORS.orange, hollow: true },
  baseline: { name: 'baseline', color: COLORS.grey, hollow: false },
  agent: { name: 'agent', color: COLORS.blue, hollow: false },
};

interface Axis {
  domain: [number, number];
  place(value: number): number;
  ticks?: number[];
  tickFormat?(place: number): string;
}

function costAxis(costs: number[]): Axis {
  const paid = costs.filter((cost) => cost > 0).map(Math.log10);
  const low = Math.floor(Math.min(...paid));
  const high = Math.max(low + 1, Math.ceil(Math.max(...paid)));
  const free = paid.length < costs.length ? [low - (high - low) / 5] : [];
  return {
    domain: [free[0] ?? low, high],
    place: (cost) => (cost > 0 ? Math.log10(cost) : (free[0] as number)),
    ticks: [...free, ...Array.from({ length: high - low + 1 }, (_, step) => low + step)],
    tickFormat: (place) => (place < low ? 'free' : `$${(10 ** place).toFixed(Math.max(0, -place))}`),
  };
}

export function scatterPlot({ x, yLabel, points }: ScatterChart, width: number): Drawing {
  const axis: Axis =
    x.scale === 'cost'
      ? costAxis(points.map((point) => point.x))
      : { domain: [0, 1], place: (value) => value };
  const top = fractionTop(points.map(({ y, yInterval }) => yInterval?.[1] ?? y));
  const frame = {
    left: MARGINS.marginLeft,
    right: width - MARGINS.marginRight,
    top: MARGINS.marginTop,
    bottom: HEIGHT - MARGINS.marginBottom,
  };
  const [from, to] = axis.domain;
  const perX = (frame.right - frame.left - 2 * INSET) / (to - from);
  const perY = (frame.bottom - frame.top - 2 * INSET) / top;
  const labels = placeLabels(
    points.map((point) => ({
      text: chartText(point.label, 30),
      minor: point.kind === 'published',
      x: frame.left + INSET + (axis.place(point.x) - from) * perX,
      y: frame.bottom - INSET - point.y * perY,
    })),
    { ...frame, right: width, top: 0 },
  );
  const at = { x: (point: ScatterPoint) => axis.place(point.x), y: 'y' };
  const kinds = Object.entries(KINDS).filter(([kind]) => points.some((point) => point.kind === kind));
  return {
    legend: kinds.length > 1 ? kinds.map(([, look]) => look).reverse() : [],
    options: {
      height: HEIGHT,
      ...MARGINS,
      inset: INSET,
      x: { domain: axis.domain, label: x.label, ticks: axis.ticks ?? 5, tickFormat: axis.tickFormat },
      y: {
        domain: [0, top],
        label: yLabel,
        ticks: 5,
        labelAnchor: 'center',
        labelArrow: 'none',
        tickSize: 0,
      },
      marks: [
        Plot.gridX({ ...GRID, ticks: axis.ticks ?? 5 }),
        Plot.gridY({ ...GRID, ticks: 5 }),
        ...kinds.flatMap(([kind, { color, hollow }]) => {
          const own = points.filter((point) => point.kind === kind);
          const whisker = { stroke: color, strokeOpacity: 0.45, strokeWidth: 1.5 };
          return [
            Plot.ruleX(own, {
              x: at.x,
              y1: (p) => p.yInterval?.[0],
              y2: (p) => p.yInterval?.[1],
              ...whisker,
            }),
            Plot.ruleY(own, { y: 'y', x1: (p) => p.xInterval?.[0], x2: (p) => p.xInterval?.[1], ...whisker }),
            Plot.dot(own, {
              ...at,
              r: hollow ? 3.5 : 4,
              fill: hollow ? 'none' : color,
              stroke: color,
              title: ({ label }: ScatterPoint) => chartText(label, 200),
            }),
          ];
        }),
        Plot.text(labels, {
          text: 'text',
          x: (label) => from + (label.x - frame.left - INSET) / perX,
          y: (label) => (frame.bottom - INSET - label.y) / perY,
        }),
      ],
    },
  };
}
