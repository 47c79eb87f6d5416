import {
  type Block,
  type Chapter,
  type Figure,
  type Folder,
  folderChapters,
  note,
  SCATTER_HEIGHT,
  seriesOf,
} from '../../document/index.js';
import { counted } from '../../host/index.js';
import { type ColumnOf, type Table, tableOf } from '../../tables/index.js';
import type { Evaluation, Metric } from '../index.js';

export interface EvaluationSource {
  folder: Folder;
  evaluation: Evaluation;
}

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

export function detectorChapters(sources: EvaluationSource[]): Chapter[] {
  return folderChapters('Datasets', sources, ({ evaluation }) => ({
    context: [
      evaluation.datasets.join(' + '),
      evaluation.splits === 'release' ? 'the release’s splits' : 'the original splits',
      counted(evaluation.detectors.length, 'detector'),
    ],
    pages: [{ id: 'detectors', title: 'Detectors', blocks: () => detectorBlocks(evaluation) }],
    details: new Map(),
  }));
}

function detectorBlocks(evaluation: Evaluation): Block[] {
  return [
    ...evaluation.warnings.map((text) => note(text, 'warn')),
    detectorTable(evaluation),
    f1Figure(evaluation),
    tableOf(
      { id: 'test-sets', title: 'Test sets, and what trivial detectors get', half: true },
      evaluation.test_sets,
      [
        { title: 'Labels', cell: ({ labels }) => labels },
        { title: 'Rows', format: 'count', cell: ({ rows }) => rows },
        { title: 'Vulnerable', format: 'count', cell: ({ vulnerable }) => vulnerable },
        { title: 'F1 of “always vulnerable”', format: 'score', cell: (set) => set.always_vulnerable_f1 },
        { title: 'Accuracy of the larger class', format: 'score', cell: (set) => set.majority_accuracy },
      ],
    ),
    ...differenceTable(evaluation),
  ];
}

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

function detectorTable({ detectors, resamples }: Evaluation): Table {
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
    { title: 'Unscored', format: 'count', optional: true, cell: ({ unscored }) => unscored || null },
  ]);
}

function f1Figure({ detectors }: Evaluation): Figure {
  const names = [...new Set(detectors.flatMap(({ settings }) => settings.map(({ setting }) => setting)))];
  const rows = detectors.map(({ name, settings }) => ({
    label: name,
    marks: settings.flatMap(({ setting, metrics }) => {
      const { value, interval } = metrics.f1;
      return value === null ? [] : { series: names.indexOf(setting), value, interval };
    }),
  }));
  const chart = {
    type: 'intervals',
    label: 'F1',
    series: seriesOf(names),
    rows,
    height: SCATTER_HEIGHT,
  } as const;
  return { type: 'figure', id: 'f1', title: 'F1 in each setting', chart };
}

function differenceTable({ detectors, comparisons }: Evaluation): Table[] {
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
