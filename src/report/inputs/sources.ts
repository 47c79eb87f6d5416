import { join } from 'node:path';
import { type AuditResult, type AuditSummary, auditTrack, summarizeAudit } from '../../audit/index.js';
import { EVALUATION_FILE, type Evaluation, readEvaluation } from '../../datasets/index.js';
import { type LocateResult, locateTrack } from '../../locate/index.js';
import { type RepairResult, repairTrack } from '../../repair/index.js';
import type { StoredRun } from '../../runs/index.js';
import type { Folder } from './folders.js';
import { followRun, stampOf } from './follow-run.js';

export interface RunSource<Result> {
  folder: Folder;
  run: StoredRun<Result>;
}

/** What a folder held at one moment. */
export type Source =
  | ({ track: 'locate' } & RunSource<LocateResult>)
  | ({ track: 'repair' } & RunSource<RepairResult>)
  | ({ track: 'audit'; summary: AuditSummary } & RunSource<AuditResult>)
  | { track: 'detectors'; folder: Folder; evaluation: Evaluation };

/** Each call gives what the folder holds now: the same object, if that has not changed. */
export function followFolder(folder: Folder): () => Promise<Source> {
  const { track, dir } = folder;
  switch (track) {
    case 'locate':
      return whenChanged(followRun(dir, locateTrack), async (run) => ({ track, folder, run }));
    case 'repair':
      return whenChanged(followRun(dir, repairTrack), async (run) => ({ track, folder, run }));
    case 'audit':
      return whenChanged(followRun(dir, auditTrack), async (run) => {
        return { track, folder, run, summary: await summarizeAudit(dir) };
      });
    case 'detectors':
      return whenChanged(
        async () => stampOf(join(dir, EVALUATION_FILE)),
        async () => ({ track, folder, evaluation: await readEvaluation(dir) }),
      );
  }
}

export function readSources(folders: readonly Folder[]): Promise<Source[]> {
  return Promise.all(folders.map((folder) => followFolder(folder)()));
}

function whenChanged<State>(
  look: () => Promise<State>,
  derive: (state: State) => Promise<Source>,
): () => Promise<Source> {
  let last: { state: State; source: Source } | undefined;
  return async () => {
    const state = await look();
    if (!last || last.state !== state) last = { state, source: await derive(state) };
    return last.source;
  };
}
