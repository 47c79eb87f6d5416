export { type BuildTasksOptions, buildTasks, type TaskBuild } from './build-tasks.js';
export type { EnvironmentOptions } from './environment/environment.js';
export { type ForgedTask, type ForgeOptions, forgeTask } from './forge/forge-task.js';
export type { ForgeSubject } from './forge/subjects.js';
export { readWitness } from './forge/witness.js';
export { exportHarbor, type HarborExport, type HarborOptions } from './harbor/export-harbor.js';
export { planRepair, type RepairPlanOptions } from './plan.js';
export { type Regraded, type RegradeOptions, regradeRepair } from './regrade.js';
export { type RepairDetails, readRepairDetails } from './results/artifacts.js';
export { exportCveBench } from './results/export-cve-bench.js';
export { formatRepairSummary } from './results/format-summary.js';
export {
  type CveBenchTrial,
  cveBenchResultSchema,
  importCveBench,
  readCveBenchResults,
} from './results/import-cve-bench.js';
export {
  type GradedTest,
  PROMPT_TYPES,
  type PromptType,
  REPAIR_FAILURES,
  type RepairFailure,
  type RepairGrading,
  type RepairResult,
  repairGradingSchema,
  repairResultSchema,
} from './results/result.js';
export {
  type RepairAgentScore,
  type RepairScore,
  type RepairSummary,
  scoreRepairTrials,
  summarizeRepair,
} from './results/summary.js';
export { type RunRepairOptions, runRepair } from './run-repair.js';
export { findTasks, starterTasksDir } from './tasks/find-tasks.js';
export { type TaskMeta, taskMetaSchema } from './tasks/meta.js';
export { type RepairInput, type RepairSettings, repairTrack } from './track.js';
export { type TaskValidation, type ValidateOptions, validateTasks } from './validation/validate-task.js';
