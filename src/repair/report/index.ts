import type { RunSource } from '../../document/index.js';
import {
  contestantOf,
  followRun,
  type Scoring,
  type TrackReport,
  whenChanged,
} from '../../track-module/index.js';
import { formatRepairSummary, type RepairResult, repairTrack } from '../index.js';
import { summarizeRepairRun } from '../results/summary.js';
import { problemOf, repairBasis } from './repair-board.js';
import { repairChapters } from './repair-chapters.js';

const SCORING: Scoring<RepairResult> = {
  basis: repairBasis,
  measures: ({ key, result }) => [
    { metric: 'solve_rate', task: problemOf(key), project: result.project, value: Number(result.solved) },
  ],
  wasRefused: ({ failure }) => failure === 'refused',
};

export const repairReport: TrackReport<RunSource<RepairResult>> = {
  follow: (folder) => whenChanged(followRun(folder.dir, repairTrack), (run) => ({ folder, run })),
  summaryOf({ run }) {
    const document = summarizeRepairRun(run);
    return { document, text: formatRepairSummary(document) };
  },
  chapters: repairChapters,
  contestant: (source, choice) => contestantOf(source, choice, SCORING),
};
