import * as Plot from '@observablehq/plot';
import { parseHTML } from 'linkedom';

/** File F1 against true negative rate, as an SVG. */
export function curveChart(curve) {
  const middle = [curve[curve.length >> 1]];
  const chart = Plot.plot({
    document: parseHTML('<html><body></body></html>').document,
    width: 560,
    height: 320,
    marginLeft: 50,
    marginBottom: 40,
    style: { background: 'white', color: 'black' },
    x: { label: 'True negative rate', domain: [0, 1] },
    y: { label: 'File F1', zero: true, grid: true },
    marks: [
      Plot.line(curve, { x: 'rate', y: 'randomF1', stroke: 'gray', strokeDasharray: '4 4' }),
      Plot.line(curve, { x: 'rate', y: 'f1', stroke: 'steelblue', marker: true }),
      Plot.text(middle, {
        x: 'rate',
        y: 'f1',
        text: () => 'by confidence',
        dx: 8,
        dy: -10,
        textAnchor: 'start',
      }),
      Plot.text(middle, {
        x: 'rate',
        y: 'randomF1',
        text: () => 'at random',
        dx: -8,
        dy: 10,
        textAnchor: 'end',
      }),
    ],
  });
  chart.setAttribute('xmlns', 'http://www.w3.org/2000/svg');
  return `${chart.outerHTML.replace(/(<svg[^>]*>)/, '$1<title>File F1 against true negative rate</title>')}\n`;
}
