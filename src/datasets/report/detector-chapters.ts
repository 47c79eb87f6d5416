import {
  type Block,
  type Chapter,
  type Figure,
  type Folder,
  folderChapters,
  intervalsFigure,
  note,
  seriesOf,
} from '../../document/index.js';
import { counted } from '../../host/index.js';
import { detectorTable, differenceTable, testSetTable } from '../evaluate/evaluation-tables.js';
import type { Evaluation } from '../index.js';

export interface EvaluationSource {
  folder: Folder;
  evaluation: Evaluation;
}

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
    testSetTable(evaluation),
    ...differenceTable(evaluation),
  ];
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
  return intervalsFigure(
    { id: 'f1', title: 'F1 in each setting' },
    { label: 'F1', series: seriesOf(names), rows },
  );
}
