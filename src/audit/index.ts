export {
  OUTCOMES,
  type Outcome,
  outcomeLineSchema,
  type Rejection,
  witnessSchema,
} from '../formats/index.js';
export { auditTools } from './controllers/mcp-tools.js';
export { decideAudit, type OpenedAudit, openAudit, tryPlan } from './controllers/outside-controller.js';
export type { StaticSettings } from './controllers/static-controller.js';
export { evidenceMapSchema, REVEALING_PURPOSES } from './evidence/evidence-map.js';
export { exportPackage, withWholePackage } from './evidence/export.js';
export { releaseIndexSchema } from './evidence/pack.js';
export { partListSchema } from './evidence/parent-tree.js';
export { historySchema, storedBindingSchema } from './evidence/record.js';
export { describeRejection, rejectionOfOutcome } from './evidence/rejudge.js';
export { type Replay, replayPackage } from './evidence/replay.js';
export { verifyPackage } from './evidence/verify.js';
export { type AttemptView, type InstanceView, readInstanceView, type SideView } from './evidence/view.js';
export { attemptSchema } from './model/attempt.js';
export { planSchema, rationaleSchema } from './model/plan.js';
export { type Check, storedVerdictSchema } from './model/verdict.js';
export { type AuditedInstance, type AuditSummary, formatAuditSummary, summarizeAudit } from './outcomes.js';
export { type AuditOptions, runAudit } from './run-audit.js';
export { instanceLineSchema, loadInstances } from './source/instances.js';
export { type AuditResult, auditTrack, planAudit } from './track.js';
export { type Triage, type TriageOptions, triageAudit } from './triage/triage-audit.js';
export { adjudicate } from './verdict/adjudicate.js';
