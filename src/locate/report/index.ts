import type { RunSource } from '../../document/index.js';
import { withoutClosedBook } from '../../memory/index.js';
import { contestantOf, followRun, type Scoring, type TrackReport } from '../../track-module/index.js';
import { asksForFunctions } from '../functions/protocol.js';
import { type LocateResult, STORED_LOCATE } from '../result.js';
import { scoreTrial, wasRefused } from '../scoring/score-trial.js';
import { readLocateRun } from '../scoring/summarize.js';
import { locateBasis } from './locate-board.js';
import { type LocateReportOptions, locateChapters } from './locate-chapters.js';

const SCORING: Scoring<LocateResult> = {
  basis: locateBasis,
  measures({ key, result }) {
    const score = scoreTrial(result);
    const subject = { task: key.case, project: result.case.project };
    const [found, cleared] = asksForFunctions(result.protocol)
      ? ['function_f1', 'function_true_negative_rate']
      : ['file_f1', 'true_negative_rate'];
    return result.phase === 'a'
      ? [{ ...subject, metric: found, value: score.file_f1 }]
      : [{ ...subject, metric: cleared, value: Number(score.true_negative) }];
  },
  wasRefused,
};

export const locateReport: TrackReport<RunSource<LocateResult>, LocateReportOptions> = {
  follow: (folder) => followRun(folder, STORED_LOCATE),
  readOnce: async (folder) => ({ folder, run: await readLocateRun(folder.dir) }),
  chapters: locateChapters,
  contestant: (source, choice) => contestantOf(withoutClosedBook(source), choice, SCORING),
};
