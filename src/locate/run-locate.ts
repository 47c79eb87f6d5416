import { pinCommits } from '../cases/index.js';
import { executeRun, type RunControls, type RunOutcome } from '../runs/index.js';
import { type LocateOptions, labelVersionIn, planLocate } from './plan.js';
import { type LocateSummary, summarizeLocate } from './scoring/summarize.js';
import { locateTrack } from './track.js';

/** Runs or resumes a locate run in `outDir`, and summarises the folder. */
export async function runLocate(
  { outDir, ...options }: LocateOptions & { outDir: string },
  controls: RunControls = {},
): Promise<LocateSummary & { outcome: RunOutcome }> {
  const plan = planLocate({
    labelVersion: await labelVersionIn(outDir),
    ...options,
    cases: await pinCommits(options.cases, options.sources),
  });
  const outcome = await executeRun({ track: locateTrack, plan, outDir, ...controls });
  return { ...(await summarizeLocate(outDir)), outcome };
}
