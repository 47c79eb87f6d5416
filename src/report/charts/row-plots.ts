import * as Plot from '@observablehq/plot';
import type { BarChart, IntervalChart, ShareChart } from '../../document/index.js';
import { sum } from '../../stats/index.js';
import { type Drawing, fractionTop, GRID, ticksAcross } from './drawing.js';
import { chartText, textWidth } from './labels.js';

const MARGIN_BOTTOM = 42;
/** A label may have one letter for so many pixels of the chart, which leaves the marks over half of it. */
const WIDTH_FOR_A_LETTER = 13;
const TWO_LINES_HEIGHT = 26;

/** A label of more than `most` letters takes two lines, if it has a space and its row is high enough. */
function linesOf(label: string, most: number, rowHeight: number): string[] {
  const cut = label.length > most && rowHeight >= TWO_LINES_HEIGHT ? label.lastIndexOf(' ', most) : -1;
  const lines = cut > 0 ? [label.slice(0, cut), label.slice(cut + 1)] : [label];
  return lines.map((line) => chartText(line, most));
}

/** One labelled band for each row. Rows are placed by number, since two labels may be shortened alike. */
function rowFrame(rows: { label: string }[], rowHeight: number, width: number): Drawing['options'] {
  const labels = rows.map(({ label }) => linesOf(label, Math.floor(width / WIDTH_FOR_A_LETTER), rowHeight));
  return {
    height: rows.length * rowHeight + MARGIN_BOTTOM + 4,
    marginTop: 4,
    marginBottom: MARGIN_BOTTOM,
    marginRight: 22,
    color: { type: 'identity' },
    marginLeft: Math.max(...labels.flat().map(textWidth), 20) * 1.08 + 14,
    y: {
      type: 'linear',
      domain: [rows.length - 0.5, -0.5],
      ticks: labels.map((_label, row) => row),
      tickFormat: (row: number) => labels[row]?.join('\n'),
      tickSize: 0,
      tickPadding: 10,
      label: null,
    },
  };
}

export function intervalPlot({ label, series, rows, height }: IntervalChart, width: number): Drawing {
  const most = Math.max(...rows.map(({ marks }) => marks.length));
  const marks = rows.flatMap((row, index) =>
    row.marks.map((mark, place) => ({
      ...mark,
      y: index + ((place - (row.marks.length - 1) / 2) * 0.66) / most,
      color: series[mark.series]?.color,
      title: chartText(`${row.label}, ${series[mark.series]?.name}: ${mark.value.toFixed(3)}`, 200),
    })),
  );
  const used = series.filter((_series, index) => marks.some((mark) => mark.series === index));
  return {
    legend: used.length > 1 ? used : [],
    options: {
      ...rowFrame(rows, Math.max(26, most * 11 + 8, Math.min(90, (height ?? 0) / rows.length)), width),
      x: {
        label,
        ticks: ticksAcross(width),
        domain: [0, fractionTop(marks.map((mark) => mark.interval?.[1] ?? mark.value))],
      },
      marks: [
        Plot.gridX({ ...GRID, ticks: ticksAcross(width) }),
        Plot.ruleY(most > 1 ? rows.slice(1).map((_row, index) => index + 0.5) : [], GRID),
        Plot.ruleY(marks, {
          y: 'y',
          x1: (mark) => mark.interval?.[0],
          x2: (mark) => mark.interval?.[1],
          stroke: 'color',
          strokeWidth: 2,
          strokeOpacity: 0.55,
        }),
        Plot.dot(marks, { x: 'value', y: 'y', fill: 'color', r: most > 1 ? 3.5 : 4.5, title: 'title' }),
      ],
    },
  };
}

export function sharePlot({ unit, series, rows }: ShareChart, width: number): Drawing {
  const parts = rows.flatMap(({ counts }, y) =>
    counts.flatMap((count, index) => {
      const total = sum(counts);
      const x1 = sum(counts.slice(0, index)) / total;
      const title = chartText(`${series[index]?.name}: ${count} of ${total}`, 200);
      return count > 0 ? { y, x1, x2: x1 + count / total, count, color: series[index]?.color, title } : [];
    }),
  );
  return {
    legend: series,
    options: {
      ...rowFrame(rows, 28, width),
      x: { label: `Share of ${unit}`, domain: [0, 1], ticks: ticksAcross(width) - 1, tickFormat: '.0%' },
      marks: [
        Plot.rect(parts, {
          ...band(0.38),
          x1: 'x1',
          x2: 'x2',
          fill: 'color',
          insetRight: 0.5,
          title: 'title',
        }),
        Plot.text(
          parts.filter(({ x1, x2, count }) => (x2 - x1) * width > 12 * (String(count).length + 1)),
          { x: ({ x1, x2 }) => (x1 + x2) / 2, y: 'y', text: 'count', fill: '#10151c', fontSize: 11 },
        ),
      ],
    },
  };
}

export function barPlot({ label, series, rows }: BarChart, width: number): Drawing {
  const bars = rows.map((row, y) => ({ y, value: row.value, color: series[row.series]?.color }));
  return {
    legend: series.filter((_series, index) => rows.some((row) => row.series === index)),
    options: {
      ...rowFrame(rows, 22, width),
      x: { label, ticks: ticksAcross(width), nice: true },
      marks: [
        Plot.gridX({ ...GRID, ticks: ticksAcross(width) }),
        Plot.rect(bars, { ...band(0.34), x1: 0, x2: 'value', fill: 'color' }),
        Plot.ruleX([0], { strokeOpacity: 0.6 }),
      ],
    },
  };
}

function band(half: number): Pick<Plot.RectOptions, 'y1' | 'y2'> {
  return { y1: ({ y }) => y - half, y2: ({ y }) => y + half };
}
