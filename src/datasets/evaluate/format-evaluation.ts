import { textTable } from '../../tables/index.js';
import type { Evaluation, Metric, MetricEstimate } from './evaluation-format.js';

const TITLES: Record<Metric, string> = {
  accuracy: 'ACC',
  precision: 'Prec.',
  recall: 'Rec.',
  f1: 'F1',
  mcc: 'MCC',
  auroc: 'AUROC',
  pair_accuracy: 'Pairs',
};

/** The paper's Table 6 for a terminal, with the differences that it discusses. */
export function formatEvaluation(evaluation: Evaluation): string {
  const { detectors, comparisons, test_sets: testSets } = evaluation;
  const paired = testSets.some(({ pairs }) => pairs > 0);
  const metrics = (Object.keys(TITLES) as Metric[]).filter((metric) => paired || metric !== 'pair_accuracy');
  const settings = detectors.flatMap(({ name, settings }) =>
    settings.map(({ setting, rows, runs, metrics: values }) => [
      name,
      setting,
      rows,
      ...metrics.map((metric) => figure(values[metric].value)),
      interval(values.f1),
      runs.length,
      figure(values.f1.sd),
    ]),
  );
  const differences = [
    ...detectors.flatMap(({ name, changes }) =>
      changes.map(({ from, to, metrics }) => ({ what: `${name}: ${from} to ${to}`, metrics })),
    ),
    ...comparisons.map(({ first, second, setting, metrics }) => ({
      what: `${setting}: ${first} to ${second}`,
      metrics,
    })),
  ].map(({ what, metrics: { f1, mcc, auroc } }) => [what, ...[f1, mcc, auroc].map(signed)]);

  return [
    `${evaluation.datasets.join(' + ')}, on the ${evaluation.splits === 'release' ? "release's" : 'original'} splits`,
    textTable([
      [
        'Detector',
        'Setting',
        'Rows',
        ...metrics.map((metric) => TITLES[metric]),
        'F1 interval',
        'Seeds',
        'F1 sd',
      ],
      ...settings,
    ]),
    ...(differences.length > 0 ? [textTable([['Change', 'F1', 'MCC', 'AUROC'], ...differences])] : []),
    textTable([
      ['Test set', 'Rows', 'Vulnerable', 'Pairs', 'F1 of "always vulnerable"', 'ACC of the larger class'],
      ...testSets.map((set) => [
        set.labels,
        set.rows,
        set.vulnerable,
        set.pairs,
        figure(set.always_vulnerable_f1),
        figure(set.majority_accuracy),
      ]),
    ]),
    [
      'Setting: training labels / test labels. O: original. C: corrected. E: corrected, without the relabelled rows.',
      `Figures are means over seeds. Intervals are 95%, from ${evaluation.resamples} paired resamples of the test set's commits.`,
      ...evaluation.warnings.map((warning) => `Warning: ${warning}`),
    ].join('\n'),
  ].join('\n\n');
}

function figure(value: number | null): string {
  return value === null ? '-' : value.toFixed(3);
}

function interval({ interval: ends }: MetricEstimate): string {
  return ends ? `[${ends.map(figure).join(', ')}]` : '-';
}

function signed(estimate: MetricEstimate): string {
  const { value } = estimate;
  return value === null ? '-' : `${value >= 0 ? '+' : ''}${figure(value)} ${interval(estimate)}`;
}
