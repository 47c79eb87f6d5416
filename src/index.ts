// The main entry points. Each folder's whole API is at `vulntrial/FOLDER`.
export { type ModelSettings, parseAgentSpec } from './agents/index.js';
export {
  type AuditSummary,
  adjudicate,
  auditTrack,
  decideAudit,
  formatAuditSummary,
  loadInstances,
  openAudit,
  planAudit,
  replayPackage,
  summarizeAudit,
  tryPlan,
  verifyPackage,
} from './audit/index.js';
export {
  type Case,
  caseFromLine,
  caseLabels,
  importAdvisories,
  loadCases,
  openSnapshots,
  type Snapshot,
} from './cases/index.js';
export {
  agreeOnLabels,
  correctDatasets,
  datasetConflicts,
  datasetStats,
  evaluateDetectors,
  sampleForReview,
  scoreReview,
} from './datasets/index.js';
export { InputError, SetupError, StopRunError } from './errors/index.js';
export {
  type Finding,
  fileScores,
  formatLocateSummary,
  formatScan,
  type LocateOptions,
  type LocateSummary,
  locateTrack,
  planLocate,
  runLocate,
  type ScanOptions,
  type ScanReport,
  scan,
  summarizeLocate,
  toSarif,
} from './locate/index.js';
export {
  buildTasks,
  findTasks,
  forgeTask,
  formatRepairSummary,
  planRepair,
  type RepairSummary,
  repairTrack,
  summarizeRepair,
  validateTasks,
} from './repair/index.js';
export { buildReport, compareRuns, readSources, serveReport, writeHtml } from './report/index.js';
export { executeRun, type RunControls, type RunOutcome, readRun, readTrace } from './runs/index.js';
export { selectBackend } from './sandbox/index.js';
