import { fileScores } from '../dist/locate/index.js';
import { DEFAULT_THRESHOLD } from '../dist/ranker/index.js';
import { clusteredMean, groupBy, mean, sum } from '../dist/stats/index.js';
import { shiftWeights } from './shift.mjs';

const THRESHOLDS = [0, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5];

const f1 = (submitted, { labels }) => fileScores(submitted, labels).file_f1;
const ours = (result, threshold = DEFAULT_THRESHOLD) =>
  result.confidence < threshold ? 0 : f1(result.submitted, result);
const largest = (result) => f1(result.largest, result);
const gain = (result) => ours(result) - largest(result);
const cleared = (result, threshold = DEFAULT_THRESHOLD) => Number(result.patchedConfidence < threshold);
const fixed = (value) => value.toFixed(3);

function estimate(results, score) {
  const { mean: point, interval } = clusteredMean(
    results.map((result) => ({ value: score(result), cluster: result.project })),
  );
  return interval ? `${fixed(point)} (${interval.map(fixed).join(' to ')})` : fixed(point);
}

function table(title, header, rows) {
  const lines = [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`);
  return `### ${title}\n\n${lines.join('\n')}\n`;
}

function comparison(title, groups) {
  const rows = groups
    .filter(([, results]) => results.length > 0)
    .map(([name, results]) => [
      name,
      results.length,
      estimate(results, ours),
      fixed(mean(results.map(largest))),
      estimate(results, gain),
      fixed(mean(results.map((result) => cleared(result)))),
    ]);
  return table(title, ['', 'Cases', 'File F1', '`largest`', 'Gain', 'True negative rate'], rows);
}

/** File F1 and the paired score at each threshold, beside abstaining at random just as often. */
export function curveOf(results) {
  const found = (result) => Number(f1(result.submitted, result) > 0);
  const average = (score) => mean(results.map(score));
  return [...new Set([...THRESHOLDS, DEFAULT_THRESHOLD])]
    .sort((a, b) => a - b)
    .map((threshold) => {
      const rate = average((result) => cleared(result, threshold));
      return {
        threshold,
        rate,
        f1: average((result) => ours(result, threshold)),
        randomF1: (1 - rate) * average((result) => ours(result, 0)),
        paired: average((result) => Number(ours(result, threshold) > 0) * cleared(result, threshold)),
        randomPaired: rate * (1 - rate) * average(found),
      };
    });
}

const sizeOf = ({ sourceFiles }) =>
  sourceFiles < 30 ? 'under 30' : sourceFiles < 300 ? '30 to 299' : '300 and more';

/** The figures of docs/localizer.md, as Markdown. */
export function report(results) {
  const inSet = (name) => results.filter(({ set }) => set === name);
  const development = inSet('development');
  const weights = shiftWeights(results);
  const reweighted = (score) =>
    sum(results.map((result, at) => weights[at] * score(result))) / results.length;
  const breakdown = (some) => [
    ...[...groupBy(some, ({ ecosystem }) => ecosystem)].sort(([, a], [, b]) => b.length - a.length),
    ...['under 30', '30 to 299', '300 and more'].map((size) => [
      `${size} source files`,
      some.filter((result) => sizeOf(result) === size),
    ]),
  ];
  const curve = (title, some) =>
    table(
      title,
      ['Threshold', 'True negative rate', 'File F1', 'At random', 'Paired', 'At random'],
      curveOf(some).map(({ threshold, ...point }) => [threshold, ...Object.values(point).map(fixed)]),
    );
  const scored = results.flatMap(({ ranked, labels }) =>
    ranked.map(([path, score]) => ({ score, hit: Number(labels.includes(path)) })),
  );
  const bands = [0, 0.05, 0.1, 0.2, 0.4, 0.7, 1];
  return [
    comparison('By set', [
      ['development', development],
      ['wider', inSet('wider')],
      ['held out', inSet('held-out')],
    ]),
    table(
      'All cases, reweighted',
      ['File F1', '`largest`', 'Gain', 'True negative rate'],
      [[ours, largest, gain, cleared].map((score) => fixed(reweighted(score)))],
    ),
    comparison('Development set', breakdown(development)),
    comparison('All cases', breakdown(results)),
    table(
      'Signals, added in turn',
      ['', 'Development', 'All cases', 'Reweighted'],
      Object.keys(results[0].steps).map((name) => {
        const score = (result) => f1(result.steps[name], result);
        return [
          name,
          ...[mean(development.map(score)), mean(results.map(score)), reweighted(score)].map(fixed),
        ];
      }),
    ),
    curve('Abstaining, development set', development),
    curve('Abstaining, all cases', results),
    table(
      'Calibration, all cases',
      ['Score', 'Files', 'Mean score', 'Share that are labels'],
      bands.slice(1).map((high, at) => {
        const band = scored.filter(({ score }) => score > bands[at] && score <= high);
        return [
          `${bands[at]} to ${high}`,
          band.length,
          ...['score', 'hit'].map((field) =>
            band.length > 0 ? fixed(mean(band.map((file) => file[field]))) : '-',
          ),
        ];
      }),
    ),
  ].join('\n');
}
