export { clearTrials } from './clear-trials.js';
export { type Damage, damageOf, describeDamage } from './damage.js';
export {
  executeRun,
  type RunControls,
  type RunCounts,
  type RunOutcome,
} from './execute-run.js';
export type { Executor } from './executor.js';
export { type ImportedTrial, importTrials } from './import-trials.js';
export { createLocalGate } from './local-gate.js';
export {
  readManifest,
  readRun,
  readTrace,
  type StoredRun,
  type StoredTrack,
  trialCost,
  trialReader,
} from './read-run.js';
export {
  artifactsPath,
  manifestPath,
  sharedPath,
  tracePath,
  trialId,
  trialPath,
  trialsDir,
} from './run-folder.js';
export { withRunLock } from './run-lock.js';
export { removeTrials, replaceResult } from './store-trial.js';
export {
  manifestSchema,
  type RunManifest,
  type ScoredTrial,
  type StoredTrial,
  traceSchema,
  trialSchema,
} from './stored-format.js';
export type * from './track.js';
