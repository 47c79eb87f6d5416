import { existsSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import {
  agentPin,
  createToolAgent,
  type ModelSettings,
  parseAgentSpec,
  sandboxedMarkSchema,
} from '../agents/index.js';
import type { SnapshotOptions } from '../cases/index.js';
import { InputError } from '../errors/index.js';
import { EVIDENCE_FORMAT, outcomeLineSchema } from '../formats/index.js';
import { canonicalJson, removeTree, sha256, withoutCredentials, withTempDir } from '../host/index.js';
import {
  type PlannedTrial,
  type RunPlan,
  sharedPath,
  type Track,
  type TrialContext,
  type TrialKey,
  trialId,
} from '../runs/index.js';
import type { SandboxChoice } from '../sandbox/index.js';
import { sum } from '../stats/index.js';
import { auditEpisode, DEFAULT_ATTEMPTS } from './controllers/agent-controller.js';
import { runStaticController, type StaticSettings } from './controllers/static-controller.js';
import { writePackage } from './evidence/package.js';
import type { Downloads } from './lab/install-dependencies.js';
import { bindingSchema } from './model/binding.js';
import { RULES_EDITION } from './model/verdict.js';
import { AuditSession } from './session.js';
import { projectOf, UnboundCommitError } from './source/open-target.js';
import type { AuditRequest, CommitRequest } from './source/requests.js';

export interface AuditSettings {
  source?: SnapshotOptions;
  sandbox?: SandboxChoice;
  /** Set by a worker, from what its operator allows. */
  downloads?: Downloads;
  model?: ModelSettings;
  static?: StaticSettings;
  /** For each fix, of a model or a `command:` agent. */
  maxAttempts?: number;
}

/** One controller's audit of one fix. */
export const auditResultSchema = z.object({
  repo: z.string(),
  project: z.string(),
  fix_sha: z.string(),
  /** False for an outside program, which could reach more than the harness gave it. */
  confined: z.boolean(),
  ...sandboxedMarkSchema.partial().shape,
  /** The model or its provider declined to go on. What the harness had measured by then stands. */
  refused: z.boolean().optional(),
  attempts: z.int(),
  /** Time in builds and runs, without the controller's own. */
  harness_ms: z.number(),
  skipped: bindingSchema.shape.skipped,
  instances: z.array(
    outcomeLineSchema
      .omit({
        format: true,
        repo: true,
        project: true,
        fix_sha: true,
        agent: true,
        evidence: true,
        today: true,
      })
      .extend({
        /** A folder among the trial's artifacts, and the digest of its evidence map. */
        package: z.object({ folder: z.string(), sha256: z.string() }).nullable(),
      }),
  ),
});
export type AuditResult = z.infer<typeof auditResultSchema>;

export const PROTOCOL_PIN = { protocol: `audit ${EVIDENCE_FORMAT}` };

/** Builds use every core, and the hang oracle needs runs that are not starved. */
export function defaultAuditWorkers(): number {
  return Math.max(1, Math.floor(availableParallelism() / 4));
}

export const auditTrack: Track<AuditSettings, AuditRequest, AuditResult> = {
  name: 'audit',
  resultSchema: auditResultSchema,
  open: async (settings) => ({
    run: (trial, context) => withTempDir((dir) => auditFix(dir, settings, trial, context)),
  }),
};

/** Where a run keeps the records of commits that a later run can go on with. */
export const unfinishedPath = (outDir: string): string => join(outDir, 'unfinished');

/** A trial with another budget goes on from the same record. */
function recordName(input: AuditRequest, agent: string, settings: AuditSettings): string {
  return trialId(trialKeyOf(input, agent, { ...settings.static, budgetSeconds: undefined }));
}

async function auditFix(
  temp: string,
  settings: AuditSettings,
  { key, input }: PlannedTrial<AuditRequest>,
  context: TrialContext,
): Promise<AuditResult> {
  const spec = parseAgentSpec(key.agent);
  const agent = spec.type === 'static' ? undefined : await createToolAgent(spec, settings.model);
  const notify = (text: string): void => context.record({ type: 'note', text });
  const start = performance.now();
  const dir = join(unfinishedPath(context.outDir ?? temp), recordName(input, key.agent, settings));
  let session: AuditSession;
  context.stage?.('reading the fix');
  try {
    const options = { ...settings, signal: context.signal, notify, onStage: context.stage };
    session = await AuditSession.create(dir, input, { ...options, inRun: true, workDir: join(temp, 'work') });
  } catch (error) {
    if (error instanceof UnboundCommitError && 'fix' in input) return unbound(input, error.message);
    throw error;
  }
  let refused = false;
  if (session.measurable.length > 0) {
    if (agent) {
      const episode = await auditEpisode(session, settings.maxAttempts ?? DEFAULT_ATTEMPTS, {
        sandboxed: agent.sandboxed !== undefined,
      });
      refused = (await agent.run(episode, context)).stop === 'refused';
    } else await runStaticController(session, { ...settings.static, ...definedOf(input.recipe) });
  }
  context.stage?.('writing the evidence');
  const confined = agent?.confined ?? true;
  const result = await concludeAudit(session, context, { agent: key.agent, confined });
  // A worker has no run folder, so the parts of the source travel with the packages.
  if (existsSync(sharedPath(temp))) await rename(sharedPath(temp), sharedPath(await context.artifactsDir()));
  if (!session.budgetMet) await removeTree(dir);
  // With no model, all of the time is the harness's.
  return agent
    ? { ...result, ...agent.sandboxed, refused }
    : { ...result, harness_ms: Math.round(performance.now() - start) };
}

function definedOf(values: object = {}): object {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined));
}

/** The last two stages: writes an evidence package for each label, and gives its outcome. */
export async function concludeAudit(
  session: AuditSession,
  context: TrialContext,
  { agent, confined }: { agent: string; confined: boolean },
): Promise<AuditResult> {
  const { record } = session;
  const { repo, project, fix_sha, skipped, labels } = record.binding;
  const instances: AuditResult['instances'] = [];
  let sibling: string | undefined;
  for (const [index, label] of labels.entries()) {
    const folder = `${index + 1}-${(label.function ?? 'unbound').replace(/\W+/g, '_').slice(0, 80)}`;
    const argued = session.rationales.get(label.function_id ?? '') ?? null;
    const dir = join(await context.artifactsDir(), folder);
    const { verdict, digest } = await writePackage(dir, record, label, { agent, argued }, sibling);
    sibling = dir;
    instances.push({
      dataset: label.dataset,
      instance: label.instance,
      file: label.file ?? null,
      function: label.function ?? null,
      outcome: verdict.outcome,
      body_match: label.body_match,
      missing: verdict.missing,
      rationale: verdict.rationale,
      notes: verdict.notes,
      rules: RULES_EDITION,
      package: { folder, sha256: digest },
    });
  }
  const attempts = record.attempts.length;
  const harness_ms = sum(record.attempts.map(({ duration_ms }) => duration_ms));
  return { repo, project, fix_sha, confined, attempts, harness_ms, skipped, instances };
}

/** Source that cannot be recovered is one of the paper's barriers. */
function unbound({ repo, fix, labels = [] }: CommitRequest, cause: string): AuditResult {
  const instances = labels.map(({ dataset, instance, file = null, function: name = null }) => ({
    dataset,
    instance,
    file,
    function: name,
    outcome: 'not_measured' as const,
    body_match: null,
    missing: [`the historical source: ${cause}`],
    rationale: `Not measured: ${cause}.`,
    notes: [],
    package: null,
  }));
  return {
    repo: withoutCredentials(repo),
    project: projectOf(repo),
    fix_sha: fix,
    confined: true,
    attempts: 0,
    harness_ms: 0,
    skipped: [],
    instances,
  };
}

/** Other labels or another recipe make another trial, so a failed build can be tried again in the same folder. */
export function trialKeyOf(request: AuditRequest, agent: string, settings?: unknown): TrialKey {
  const variant = sha256(canonicalJson([request, settings])).slice(0, 8);
  const name = 'case' in request ? request.case.id : `${projectOf(request.repo)}@${request.fix.slice(0, 12)}`;
  return { case: name, agent, variant, repeat: 1 };
}

/** One trial for each fix and agent. */
export function planAudit(
  requests: AuditRequest[],
  agents: string[],
  settings: AuditSettings = {},
): RunPlan<AuditSettings, AuditRequest> {
  const specs = agents.map(parseAgentSpec);
  const unfit = specs.find(({ type }) => type === 'baseline' || type === 'sarif');
  if (unfit)
    throw new InputError(
      `Agent "${unfit.text}" cannot audit. Use static, a model, a coding agent or a command: agent.`,
    );
  const pins = specs.map((spec) => [`agent ${spec.text}`, agentPin(spec, settings.model ?? {})]);
  return {
    settings,
    pins: { ...PROTOCOL_PIN, ...Object.fromEntries(pins) },
    trials: specs.flatMap(({ text, type }) =>
      requests.map((input) => ({
        key: trialKeyOf(input, text, type === 'static' ? settings.static : settings.maxAttempts),
        input,
      })),
    ),
  };
}
