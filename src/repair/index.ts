export { buildTasks } from './build-tasks.js';
export type { EnvironmentOptions } from './environment/environment.js';
export { type ForgeOptions, forgeTask } from './forge/forge-task.js';
export type { ForgeSubject } from './forge/subjects.js';

export { exportHarbor } from './harbor/export-harbor.js';
export { planRepair, type RepairPlanOptions } from './plan.js';
export { regradeRepair } from './regrade.js';
export { readRepairDetails } from './results/artifacts.js';
export { exportCveBench } from './results/export-cve-bench.js';
export { formatRepairSummary } from './results/format-summary.js';

export {
  type GradedTest,
  PROMPT_TYPES,
  type PromptType,
  REPAIR_FAILURES,
  type RepairFailure,
  type RepairResult,
  repairGradingSchema,
  repairResultSchema,
} from './results/result.js';
export {
  type RepairScore,
  type RepairSummary,
  scoreRepairTrials,
  summarizeRepair,
} from './results/summary.js';
export { type RunRepairOptions, runRepair } from './run-repair.js';
export { strengthRecordSchema } from './strength/stored-strength.js';
export { findTasks, starterTasksDir } from './tasks/find-tasks.js';
export { taskMetaSchema } from './tasks/meta.js';
export { type RepairInput, type RepairSettings, repairTrack } from './track.js';
export { type TaskValidation, validateTasks } from './validation/validate-task.js';
