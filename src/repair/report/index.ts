import type { RunSource } from '../../document/index.js';
import { withoutClosedBook } from '../../memory/index.js';
import { readRun } from '../../runs/index.js';
import { contestantOf, followRun, type Scoring, type TrackReport } from '../../track-module/index.js';
import { type RepairResult, repairTrack } from '../index.js';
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
  follow: (folder) => followRun(folder, repairTrack),
  readOnce: async (folder) => ({ folder, run: await readRun(folder.dir, repairTrack) }),
  chapters: repairChapters,
  contestant: (source, choice) => contestantOf(withoutClosedBook(source), choice, SCORING),
};
