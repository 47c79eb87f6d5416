import { join, posix } from 'node:path';
import { agentName } from '../agents/index.js';
import {
  EVIDENCE_FORMAT,
  OUTCOMES,
  OUTCOMES_FILE,
  type Outcome,
  type OutcomeLine,
  outcomeLineSchema,
} from '../formats/index.js';
import { assertReplaceable, jsonLinesOutput, writeAtomic } from '../host/index.js';
import {
  artifactsPath,
  type Damage,
  damageOf,
  describeDamage,
  readRun,
  type StoredRun,
  trialCost,
} from '../runs/index.js';
import { groupBy, mean } from '../stats/index.js';
import { type ColumnOf, gridOf, paragraphs, textTable } from '../tables/index.js';
import { describeRejection, rejectionOfOutcome } from './evidence/rejudge.js';
import { type AuditResult, auditTrack } from './track.js';

export interface AuditedInstance extends OutcomeLine {
  trial: string;
  confined: boolean;
  /** Of the package's evidence map. */
  evidence_sha256: string | null;
  /** The commit's harness time, shared equally by its instances. */
  harness_ms: number;
}

export type OutcomeCounts = Record<Outcome, number>;

export interface AuditSummary {
  track: 'audit';
  /** One for each label. Where several trials audited it, the one with the strongest evidence. */
  instances: AuditedInstance[];
  counts: OutcomeCounts;
  agents: {
    agent: string;
    confined: boolean;
    instances: number;
    refused: number;
    counts: OutcomeCounts;
    mean_harness_ms: number;
  }[];
  /** Changed functions that are no instances. */
  skipped: AuditResult['skipped'];
  /** Trials that failed or have not run. They are no outcome. */
  errors: number;
  /** Of `errors`, the trials that were not run. */
  pending: number;
  /** Scored trials in which the model or its provider declined. */
  refused: number;
  damaged: Damage[];
  failures: { case: string; agent: string; error: string }[];
  cost_usd: number;
}

/** With `asStored`, decisions that earlier rules reached are not judged again. */
export async function summarizeAudit(
  dir: string,
  options: { asStored?: boolean } = {},
): Promise<AuditSummary> {
  return summarizeAuditRun(dir, await readRun(dir, auditTrack), options);
}

export async function summarizeAuditRun(
  dir: string,
  run: StoredRun<AuditResult>,
  { asStored = false }: { asStored?: boolean } = {},
): Promise<AuditSummary> {
  const { trials, pending } = run;
  const scored = trials.filter((trial) => trial.status === 'scored');
  const refused = scored.filter(({ result }) => result.refused);
  const all = scored.flatMap(({ id, key, result }) =>
    result.instances.map(
      ({ package: stored, ...instance }): AuditedInstance => ({
        format: EVIDENCE_FORMAT,
        ...instance,
        repo: result.repo,
        project: result.project,
        fix_sha: result.fix_sha,
        agent: key.agent,
        evidence: stored && posix.join(artifactsPath('.', id), stored.folder),
        evidence_sha256: stored?.sha256 ?? null,
        trial: id,
        confined: result.confined,
        harness_ms: Math.round(result.harness_ms / result.instances.length),
      }),
    ),
  );
  for (const one of asStored ? [] : all) {
    const today = await rejectionOfOutcome(one, one.evidence ? join(dir, one.evidence) : undefined);
    if (today) one.today = today;
  }
  const instances = strongest(all);
  const failures = trials.flatMap((trial) =>
    trial.status === 'error' ? { case: trial.key.case, agent: trial.key.agent, error: trial.error } : [],
  );
  const agents = [...groupBy(all, ({ agent }) => agent)].map(([agent, audited]) => {
    const own = strongest(audited);
    return {
      agent,
      confined: own.every(({ confined }) => confined),
      instances: own.length,
      refused: refused.filter(({ key }) => key.agent === agent).length,
      counts: countsOf(own),
      mean_harness_ms: Math.round(mean(own.map(({ harness_ms }) => harness_ms))),
    };
  });
  const skipped = scored.flatMap(({ result }) => result.skipped);
  return {
    track: 'audit',
    instances,
    counts: countsOf(instances),
    agents,
    skipped: [...new Map(skipped.map((one) => [`${one.file}:${one.function}`, one])).values()],
    errors: failures.length + pending.length,
    pending: pending.length,
    refused: refused.length,
    damaged: damageOf(run),
    failures,
    cost_usd: trials.reduce((sum, trial) => sum + trialCost(trial), 0),
  };
}

/** Lower is stronger. What one trial saw for the label bars another trial's correction. */
function rankOf({ outcome, today, notes }: AuditedInstance): number {
  const speaksForLabel =
    notes.some(({ type }) => type === 'speaks-for-label') || (today && outcome === 'confirmed');
  return speaksForLabel
    ? OUTCOMES.indexOf('label_correction') - 0.5
    : OUTCOMES.indexOf(today?.outcome ?? outcome);
}

/** A witness outweighs a correction, and a decision the lack of one. Of equals, the later counts. */
export function strongest(instances: AuditedInstance[]): AuditedInstance[] {
  const best = new Map<string, AuditedInstance>();
  for (const one of instances) {
    const key = JSON.stringify([one.dataset, one.instance]);
    const rival = best.get(key);
    if (!rival || rankOf(one) <= rankOf(rival)) best.set(key, one);
  }
  return [...best.values()];
}

function countsOf(instances: AuditedInstance[]): OutcomeCounts {
  const counts = OUTCOMES.map((name) => [name, instances.filter(({ outcome }) => outcome === name).length]);
  return Object.fromEntries(counts);
}

export function outcomesText({ instances }: AuditSummary): string {
  return instances.map((instance) => `${JSON.stringify(outcomeLineSchema.parse(instance))}\n`).join('');
}

/** Rewrites `outcomes.jsonl` from the folder's trials. */
export async function writeOutcomes(dir: string): Promise<AuditSummary> {
  const summary = await summarizeAudit(dir);
  await writeAtomic(join(dir, OUTCOMES_FILE), outcomesText(summary));
  return summary;
}

export function formatAuditSummary(summary: AuditSummary): string {
  const { instances, agents, skipped, errors, failures } = summary;
  const details = instances.map((one) =>
    [
      `${one.outcome}  ${one.function ?? one.instance} (${[one.file, one.project, one.fix_sha.slice(0, 12)].filter(Boolean).join(', ')})`,
      ...(one.today ? [describeRejection(one.today)] : []),
      ...(one.missing.length > 0 ? one.missing.map((gap) => `missing: ${gap}`) : [one.rationale]),
      ...one.notes.map(({ text }) => `note: ${text}`),
      ...(one.evidence ? [`evidence: ${one.evidence}`] : []),
    ].join('\n    '),
  );
  const table = gridOf(agents, [
    {
      title: 'agent',
      cell: ({ agent, confined }) => ({ text: agentName(agent), tags: confined ? [] : ['unconfined'] }),
    },
    ...OUTCOMES.map(
      (title): ColumnOf<{ counts: OutcomeCounts }> => ({
        title,
        format: 'count',
        cell: ({ counts }) => counts[title],
      }),
    ),
    { title: 'refused trials', format: 'count', optional: true, cell: ({ refused }) => refused || null },
    { title: 'seconds each', format: 'decimal', cell: ({ mean_harness_ms }) => mean_harness_ms / 1000 },
  ]);
  return paragraphs(
    ...details,
    instances.length > 0 ? textTable(table) : 'No function was audited.',
    skipped.length > 0 &&
      `Not instances: ${skipped.map((one) => `${one.function} (${one.reason})`).join(', ')}`,
    errors > 0 &&
      [`${errors} commits have no outcome yet.`, ...failures.map((one) => `${one.case}: ${one.error}`)].join(
        '\n    ',
      ),
    ...describeDamage(summary.damaged),
  );
}

const OUTCOME_KEYS = ['format', 'instance', 'outcome', 'agent', 'evidence'];

/** Refuses an output folder whose `outcomes.jsonl` no audit wrote. */
export function assertOutcomesReplaceable(dir: string): Promise<void> {
  return assertReplaceable(join(dir, OUTCOMES_FILE), jsonLinesOutput('a list of outcomes', OUTCOME_KEYS));
}
