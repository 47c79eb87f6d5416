export {
  OUTCOMES,
  type Outcome,
  type OutcomeLine,
  outcomeLineSchema,
  type Rejection,
  type Witness,
  witnessSchema,
} from '../formats/index.js';
export { auditTools } from './controllers/mcp-tools.js';
export { decideAudit, type OpenedAudit, openAudit, tryPlan } from './controllers/outside-controller.js';
export type { StaticSettings } from './controllers/static-controller.js';
export {
  type EvidenceMap,
  evidenceMapSchema,
  type Purpose,
  REVEALING_PURPOSES,
} from './evidence/evidence-map.js';
export { releaseIndexSchema } from './evidence/pack.js';
export { historySchema, storedBindingSchema } from './evidence/record.js';
export { describeRejection, rejectionOfOutcome } from './evidence/rejudge.js';
export { type Replay, type ReplayOptions, replayPackage } from './evidence/replay.js';
export { verifyPackage } from './evidence/verify.js';
export { type AttemptView, type InstanceView, readInstanceView, type SideView } from './evidence/view.js';
export { type Attempt, attemptSchema } from './model/attempt.js';
export { type Plan, planSchema, type Rationale, rationaleSchema } from './model/plan.js';
export {
  type Check,
  type Counterevidence,
  type Evidence,
  storedVerdictSchema,
  type Verdict,
} from './model/verdict.js';
export {
  type AuditedInstance,
  type AuditSummary,
  formatAuditSummary,
  summarizeAudit,
  writeOutcomes,
} from './outcomes.js';
export { type AuditOptions, runAudit } from './run-audit.js';
export { instanceLineSchema, loadInstances } from './source/instances.js';
export type { AuditRequest, CaseRequest, CommitRequest } from './source/requests.js';
export { type AuditResult, type AuditSettings, auditTrack, planAudit } from './track.js';
export { adjudicate } from './verdict/adjudicate.js';
