export { inTermsOf } from './functions/wording.js';
export { largestFiles } from './locators/baselines.js';
export { type LocateOptions, planLocate } from './plan.js';
export { requireScorable } from './require-scorable.js';
export {
  type LocateResult,
  locateResultSchema,
  PHASES,
  type RepositoryFeatures,
} from './result.js';
export { runLocate } from './run-locate.js';
export { formatLocateSummary } from './scoring/format-summary.js';
export { fileScores, scoreTrial } from './scoring/score-trial.js';
export {
  type LocateSummary,
  readLocateRun,
  summarizeLocate,
  summarizeLocateRun,
} from './scoring/summarize.js';
export type { LocateSettings, LocatorSettings } from './settings.js';
export { type LocateInput, locateTrack } from './track.js';
export { exportVloc } from './upstream/export-vloc.js';
