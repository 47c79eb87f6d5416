import { join } from 'node:path';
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
import { InputError } from '../../errors/index.js';
import { counted } from '../../host/index.js';
import { stampOf, type TrackReport, whenChanged } from '../../track-module/index.js';
import { EVALUATION_FILE } from '../evaluate/evaluation-file.js';
import { readEvaluation } from '../evaluate/evaluation-format.js';
import { detectorTable, differenceTable, testSetTable } from '../evaluate/evaluation-tables.js';
import type { Evaluation } from '../index.js';

export const detectorsReport: TrackReport<EvaluationSource> = {
  follow: (folder) =>
    whenChanged(
      () => stampOf(join(folder.dir, EVALUATION_FILE)),
      async () => ({ folder, evaluation: await readEvaluation(folder.dir) }),
    ),
  chapters: detectorChapters,
  contestant({ folder }) {
    throw new InputError(
      `${folder.path} holds an evaluation of detectors. Give both detectors to one \`dataset evaluate\`, which pairs them.`,
    );
  },
};

export interface EvaluationSource {
  folder: Folder;
  evaluation: Evaluation;
}

function detectorChapters(sources: EvaluationSource[]): Chapter[] {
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
