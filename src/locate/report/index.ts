import type { RunSource } from '../../document/index.js';
import {
  contestantOf,
  followRun,
  type Scoring,
  type TrackReport,
  whenChanged,
} from '../../track-module/index.js';
import {
  formatLocateSummary,
  type LocateResult,
  locateTrack,
  scoreTrial,
  summarizeLocateRun,
} from '../index.js';
import { locateBasis } from './locate-board.js';
import { type LocateReportOptions, locateChapters } from './locate-chapters.js';

const SCORING: Scoring<LocateResult> = {
  basis: locateBasis,
  measures({ key, result }) {
    const score = scoreTrial(result);
    const subject = { task: key.case, project: result.case.project };
    return result.phase === 'a'
      ? [{ ...subject, metric: 'file_f1', value: score.file_f1 }]
      : [{ ...subject, metric: 'true_negative_rate', value: Number(score.true_negative) }];
  },
  wasRefused: ({ effort }) => effort?.stop === 'refused',
};

export const locateReport: TrackReport<RunSource<LocateResult>, LocateReportOptions> = {
  follow: (folder) => whenChanged(followRun(folder.dir, locateTrack), (run) => ({ folder, run })),
  summaryOf({ run }) {
    const document = summarizeLocateRun(run);
    return { document, text: formatLocateSummary(document) };
  },
  chapters: locateChapters,
  contestant: (source, choice) => contestantOf(source, choice, SCORING),
};
