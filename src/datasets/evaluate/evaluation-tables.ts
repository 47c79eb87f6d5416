import { type ColumnOf, countColumns, type Table, tableOf } from '../../tables/index.js';
import type { Evaluation, Metric } from './evaluation-format.js';

// The terminal and the report show the same three tables.

type Measured = Pick<Evaluation['comparisons'][number], 'metrics'>;

const METRIC_TITLES: Record<Metric, string> = {
  f1: 'F1',
  accuracy: 'Accuracy',
  precision: 'Precision',
  recall: 'Recall',
  mcc: 'MCC',
  auroc: 'AUROC',
  pair_accuracy: 'Pair accuracy',
};
const LABELS = { O: 'original', C: 'corrected', E: 'corrected, without the relabelled rows' };

function metricColumn(metric: Metric, format: 'score' | 'signed', withInterval: boolean): ColumnOf<Measured> {
  return {
    title: METRIC_TITLES[metric],
    format,
    optional: true,
    look: metric === 'f1' && format === 'score' ? 'gauge' : undefined,
    cell: ({ metrics: { [metric]: estimate } }) => ({
      value: estimate.value,
      interval: withInterval ? estimate.interval : null,
    }),
  };
}

/** The paper's Table 6. */
export function detectorTable({ detectors, resamples }: Evaluation): Table {
  const rows = detectors.flatMap(({ name, unscored, settings }) =>
    settings.map((one) => ({ name, unscored, ...one })),
  );
  const settings = Object.entries(LABELS).map(([letter, meaning]) => `${letter}: ${meaning}`);
  const caption = `Setting: training labels / test labels. ${settings.join('. ')}. Means over seeds, with 95% intervals from ${resamples} paired resamples of the test set’s commits.`;
  return tableOf({ id: 'detectors', title: 'Detectors', caption }, rows, [
    { title: 'Detector', facet: true, cell: ({ name }) => name },
    { title: 'Setting', facet: true, cell: ({ setting }) => setting },
    ...(Object.keys(METRIC_TITLES) as Metric[]).map((metric) =>
      metricColumn(metric, 'score', metric === 'f1'),
    ),
    { title: 'Rows', format: 'count', cell: (row) => row.rows },
    { title: 'Seeds', format: 'count', cell: ({ runs }) => runs.length },
    { title: 'F1 sd', format: 'score', optional: true, cell: ({ metrics }) => metrics.f1.sd },
    { title: 'Unscored', format: 'count', optional: true, cell: ({ unscored }) => unscored || null },
  ]);
}

export function testSetTable({ test_sets }: Evaluation): Table {
  return tableOf(
    { id: 'test-sets', title: 'Test sets, and what trivial detectors get', half: true },
    test_sets,
    [
      { title: 'Labels', cell: ({ labels }) => labels },
      ...countColumns({ rows: 'Rows', vulnerable: 'Vulnerable', pairs: 'Pairs' }),
      { title: 'F1 of “always vulnerable”', format: 'score', cell: (set) => set.always_vulnerable_f1 },
      { title: 'Accuracy of the larger class', format: 'score', cell: (set) => set.majority_accuracy },
    ],
  );
}

export function differenceTable({ detectors, comparisons }: Evaluation): Table[] {
  const rows = [
    ...detectors.flatMap(({ name, changes }) => changes.map((change) => ({ within: name, ...change }))),
    ...comparisons.map(({ setting, first, second, metrics }) => ({
      within: setting,
      from: first,
      to: second,
      metrics,
    })),
  ];
  if (rows.length === 0) return [];
  return [
    tableOf({ id: 'differences', title: 'Paired differences' }, rows, [
      { title: 'Within', cell: ({ within }) => within },
      { title: 'From', cell: ({ from }) => from },
      { title: 'To', cell: ({ to }) => to },
      ...(['f1', 'mcc', 'auroc'] as const).map((metric) => metricColumn(metric, 'signed', true)),
    ]),
  ];
}
