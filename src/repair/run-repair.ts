import { executeRun, type RunControls, type RunOutcome } from '../runs/index.js';
import { planRepair, type RepairPlanOptions } from './plan.js';
import { type RepairSummary, summarizeRepair } from './results/summary.js';
import { findTasks, starterTasksDir } from './tasks/find-tasks.js';
import { repairTrack } from './track.js';

export interface RunRepairOptions extends Omit<RepairPlanOptions, 'taskDirs'> {
  /** As `findTasks` gives them. Left out: the starter tasks. */
  taskDirs?: readonly string[];
  outDir: string;
}

/** Runs or resumes a repair run in `outDir`, and summarises the folder. */
export async function runRepair(
  { outDir, taskDirs, ...options }: RunRepairOptions,
  controls: RunControls = {},
): Promise<RepairSummary & { outcome: RunOutcome }> {
  const plan = await planRepair({ ...options, taskDirs: taskDirs ?? (await findTasks(starterTasksDir())) });
  const outcome = await executeRun({ track: repairTrack, plan, outDir, ...controls });
  return { ...(await summarizeRepair(outDir)), outcome };
}
