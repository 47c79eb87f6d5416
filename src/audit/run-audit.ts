import { rmdir } from 'node:fs/promises';
import { executeRun, type RunControls, type RunOutcome } from '../runs/index.js';
import { type AuditSummary, assertOutcomesReplaceable, writeOutcomes } from './outcomes.js';
import { type AuditTargets, requestsFrom } from './source/requests.js';
import { type AuditSettings, auditTrack, defaultAuditWorkers, planAudit, unfinishedPath } from './track.js';

export interface AuditOptions extends AuditTargets, AuditSettings {
  /** The default is `static`, which needs no model. */
  agents?: string[];
}

/** Runs or resumes an audit in `outDir`, writes its `outcomes.jsonl`, and summarises the folder. */
export async function runAudit(
  { outDir, agents = [], ...options }: AuditOptions & { outDir: string },
  controls: RunControls = {},
): Promise<AuditSummary & { outcome: RunOutcome }> {
  await assertOutcomesReplaceable(outDir);
  const { source, sandbox, model, maxAttempts } = options;
  const settings = { source, sandbox, model, static: options.static ?? {}, maxAttempts };
  const requests = await requestsFrom(options, source);
  const plan = planAudit(requests, agents.length > 0 ? agents : ['static'], settings);
  const workers = controls.workers ?? defaultAuditWorkers();
  const outcome = await executeRun({ track: auditTrack, plan, outDir, ...controls, workers });
  // This removes the folder only when it is empty.
  await rmdir(unfinishedPath(outDir)).catch(() => {});
  return { ...(await writeOutcomes(outDir)), outcome };
}
