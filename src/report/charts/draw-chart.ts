import { plot } from '@observablehq/plot';
// The same library as one file, which loads in a fraction of the time.
import { parseHTML } from 'linkedom/worker';
import type { Chart, Figure } from '../../document/index.js';
import { Html, html } from '../html/html.js';
import type { Drawing } from './drawing.js';
import { chartText, FONT_SIZE, textWidth } from './labels.js';
import { barPlot, intervalPlot, sharePlot } from './row-plots.js';
import { scatterPlot } from './scatter-plot.js';
import { timelinePlot } from './timeline-plot.js';

/** Half a page, which is about a column of a paper when scaled down, or the whole of a phone. */
const WIDTHS = { page: 520, file: 520, phone: 324 };
const LEGEND_LINE = 18;

/** `file` is an SVG document on white. In a page, the chart takes the colour of the text around it. */
export function drawFigure({ chart, title }: Figure, use: keyof typeof WIDTHS): Html {
  const width = WIDTHS[use];
  const { options, legend } = drawingOf(chart, width);
  // The axis is not in the middle of the chart, so a long label that is centred on it would run off the edge.
  const isCut = textWidth(options.x?.label ?? '') > width - (options.marginLeft ?? 0);
  const svg = plot({
    ...options,
    document: parseHTML('<html></html>').document,
    width,
    x: {
      labelAnchor: isCut ? 'right' : 'center',
      labelArrow: 'none',
      labelOffset: 38,
      tickSize: 0,
      tickPadding: 7,
      ...options.x,
    },
  });
  // A page's content security policy allows one style sheet.
  svg.querySelector('style')?.remove();
  const key = drawLegend(legend, width);
  const height = options.height + key.height;
  const ground = use === 'file' && html`<rect width="100%" height="100%" fill="#fff"/>`;
  const attributes = html`viewBox="0 0 ${width} ${height}" width="${width}" height="${height}" ${use === 'file' && html`color="#1b2230"`}`;
  const font = html`font-family="Helvetica, Arial, sans-serif" font-size="${FONT_SIZE}" fill="currentColor"`;
  return html`<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="${chartText(title, 200)}" ${attributes} ${font}>
${ground}${key.marks}<g transform="translate(0,${key.height})" text-anchor="middle">${new Html(svg.innerHTML)}</g></svg>`;
}

function drawingOf(chart: Chart, width: number): Drawing {
  switch (chart.type) {
    case 'scatter':
      return scatterPlot(chart, width);
    case 'timeline':
      return timelinePlot(chart, width);
    case 'intervals':
      return intervalPlot(chart, width);
    case 'shares':
      return sharePlot(chart, width);
    case 'bars':
      return barPlot(chart, width);
  }
}

/** Plot's own legends are HTML, which an SVG file cannot hold. */
function drawLegend(legend: Drawing['legend'], width: number): { marks: Html[]; height: number } {
  let [x, y] = [2, LEGEND_LINE / 2];
  const marks = legend.map(({ name, color, hollow }) => {
    const text = chartText(name);
    const room = textWidth(text) + 30;
    if (x + room > width) [x, y] = [2, y + LEGEND_LINE];
    const mark = html`<circle cx="${x + 5}" cy="${y}" r="4" stroke="${color}" stroke-width="1.5" fill="${hollow ? 'none' : color}"/><text x="${x + 14}" y="${y + 4}">${text}</text>`;
    x += Math.round(room);
    return mark;
  });
  return { marks, height: legend.length > 0 ? y + LEGEND_LINE - 2 : 0 };
}
