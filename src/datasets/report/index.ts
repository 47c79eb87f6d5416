import { join } from 'node:path';
import { InputError } from '../../errors/index.js';
import { stampOf, type TrackReport, whenChanged } from '../../track-module/index.js';
import { EVALUATION_FILE } from '../evaluate/evaluation-file.js';
import { readEvaluation } from '../evaluate/evaluation-format.js';
import { detectorChapters, type EvaluationSource } from './detector-chapters.js';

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
