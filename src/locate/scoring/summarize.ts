import { addUsage, NO_USAGE, type Usage } from '../../agents/index.js';
import { CLOSED_BOOK, type Contender, rankOnUnseen, type UnseenRanking } from '../../memory/index.js';
import {
  type Damage,
  damageOf,
  readRun,
  type StoredRun,
  type StoredTrial,
  type TrialKey,
} from '../../runs/index.js';
import { clusteredMean, type Estimate, groupBy, mean, sum } from '../../stats/index.js';
import { type LocateResult, STORED_LOCATE } from '../result.js';
import {
  FAILURE_CLASSES,
  type FailureClass,
  followsUpstream,
  scoreTrial,
  type TrialScore,
  wasRefused,
} from './score-trial.js';
import { contenderOf, type MemorySummary, summarizeMemory } from './summarize-memory.js';

type Interval = Estimate['interval'];

export interface ScoredLocateTrial {
  key: TrialKey;
  result: LocateResult;
  score: TrialScore;
}

export interface PhaseASummary {
  mean_file_f1: number | null;
  file_f1_interval: Interval;
  precision: number | null;
  recall: number | null;
  hit_at: Record<'1' | '3' | '5', number | null>;
  abstain_rate: number | null;
  silent_rate: number | null;
  /** Without the labels that the fix created. */
  findable_file_f1: Estimate;
  cases_with_created_labels: number;
  audited_file_f1: Estimate;
  /** `baseline:largest` on the same tasks, and this agent's gain over it. */
  trivial_file_f1: number | null;
  gain_over_trivial: Estimate;
  failures: Record<FailureClass, number>;
  n_entries: number;
  n_cases: number;
}

export interface PhaseBSummary {
  true_negative_rate: number | null;
  true_negative_interval: Interval;
  false_positive_rate: number | null;
  declared_none_rate: number | null;
  silent_rate: number | null;
  n_entries: number;
  n_cases: number;
}

export interface AgentSummary extends MemorySummary {
  agent: string;
  protocol: string | null;
  confined: boolean;
  /** Whether it works through tools, as a model does, and so may have learnt the answers. */
  uses_tools: boolean;
  /** Absent for a phase that was never asked for. */
  phase_a?: PhaseASummary;
  phase_b?: PhaseBSummary;
  /** Found when vulnerable and cleared when patched. */
  paired?: Estimate;
  /** Unscored trials: failed or not run. */
  errors: number;
  /** Trials of either phase that the model or its provider declined. They are scored, as misses. */
  refused: number;
  /** Closed-book trials are on the bill. */
  usage: Usage;
  mean_agent_s: number | null;
}

/** With one agent, its phases also stand at the top, as in upstream's `aggregate.json`. */
export interface LocateSummary extends Pick<AgentSummary, 'phase_a' | 'phase_b' | 'paired'>, MemorySummary {
  track: 'locate';
  protocol: string | null;
  scored: number;
  /** Of `scored`, the trials that the model or its provider declined. */
  refused: number;
  errors: number;
  /** Of `errors`, the trials that were not run. */
  pending: number;
  failed: (TrialKey & { error: string })[];
  damaged: Damage[];
  /** Best first. */
  agents: AgentSummary[];
  /** With several agents, of which at least one was asked without the code. */
  unseen_by_all?: UnseenRanking;
}

export function readLocateRun(dir: string): Promise<StoredRun<LocateResult>> {
  return readRun(dir, STORED_LOCATE);
}

/** Covers every trial in the folder, whichever command stored it. */
export async function summarizeLocate(dir: string): Promise<LocateSummary> {
  return summarizeLocateRun(await readLocateRun(dir));
}

/**
 * A key to sort a leaderboard by, highest first. File F1 decides. Lines without one follow, by their true
 * negative rate, and the oracle comes last.
 */
export function standingOf(f1?: number | null, cleared?: number | null, isOracle?: boolean): number {
  if (isOracle) return -3;
  return f1 ?? (cleared ?? 0) - 2;
}

export function agentStanding({ phase_a, phase_b }: AgentSummary, isOracle?: boolean): number {
  return standingOf(phase_a?.mean_file_f1, phase_b?.true_negative_rate, isOracle);
}

export function summarizeLocateRun(run: StoredRun<LocateResult>): LocateSummary {
  const { manifest, trials, pending } = run;
  const scored = [...scoredAgents(run).values()];
  const agents = scored
    .map(({ summary }) => summary)
    .sort((a, b) => agentStanding(b) - agentStanding(a) || (a.agent < b.agent ? -1 : 1));
  const failed = trials.flatMap((trial) =>
    trial.status === 'error' ? { ...trial.key, error: trial.error } : [],
  );
  const { phase_a, phase_b, paired, closed_book, unseen }: Partial<AgentSummary> =
    (agents.length === 1 && agents[0]) || {};
  return {
    track: 'locate',
    protocol: typeof manifest.pins.protocol === 'string' ? manifest.pins.protocol : null,
    phase_a,
    phase_b,
    paired,
    closed_book,
    unseen,
    scored: trials.length - failed.length,
    refused: trials.filter((trial) => trial.status === 'scored' && wasRefused(trial.result)).length,
    errors: failed.length + pending.length,
    pending: pending.length,
    failed,
    damaged: damageOf(run),
    agents,
    unseen_by_all: rankOnUnseen(scored.map(({ contender }) => contender)),
  };
}

export function scoredTrials(trials: readonly StoredTrial<LocateResult>[]): ScoredLocateTrial[] {
  return trials
    .filter((trial) => trial.status === 'scored')
    .map(({ key, result }) => ({ key, result, score: scoreTrial(result) }));
}

/** One agent's part of a run. */
export interface ScoredAgent {
  scored: ScoredLocateTrial[];
  contender: Contender;
  summary: AgentSummary;
}

const agentsByRun = new WeakMap<StoredRun<LocateResult>, Map<string, ScoredAgent>>();

/** By agent. They are kept with the run, since a report's pages and its printed summary both need them. */
export function scoredAgents(run: StoredRun<LocateResult>): Map<string, ScoredAgent> {
  const known = agentsByRun.get(run);
  if (known) return known;
  const stored = groupBy(run.trials, ({ key }) => key.agent);
  const agents = new Map<string, ScoredAgent>();
  for (const [agent, planned] of groupBy(run.manifest.planned, (key) => key.agent))
    agents.set(agent, scoreAgent(agent, planned, stored.get(agent) ?? []));
  agentsByRun.set(run, agents);
  return agents;
}

export function scoreAgent(
  agent: string,
  planned: TrialKey[],
  trials: StoredTrial<LocateResult>[],
): ScoredAgent {
  const scored = scoredTrials(trials);
  const contender = contenderOf(agent, planned, scored);
  const phases = groupBy(scored, ({ result }) => result.phase);
  const [a, b] = [phases.get('a') ?? [], phases.get('b') ?? []];
  const withCode = scored.filter(({ result }) => result.phase !== CLOSED_BOOK);
  const asked = new Set(planned.map(({ variant }) => variant));
  const earlier = { ...NO_USAGE, cost_usd: sum(trials.map((trial) => trial.earlier_cost_usd)) };
  const summary: AgentSummary = {
    agent,
    protocol: scored[0]?.result.protocol ?? null,
    confined: scored.every(({ result }) => result.confined),
    uses_tools: scored.some(({ result }) => result.effort !== undefined),
    phase_a: asked.has('a') ? summarizePhaseA(a) : undefined,
    phase_b: asked.has('b') ? summarizePhaseB(b) : undefined,
    paired: asked.has('a') && asked.has('b') ? pairedScore(a, b) : undefined,
    ...summarizeMemory(contender.memory),
    errors: planned.length - scored.length,
    refused: withCode.filter(({ result }) => wasRefused(result)).length,
    usage: trials.map(({ usage }) => usage).reduce(addUsage, earlier),
    mean_agent_s: withCode.length > 0 ? mean(withCode.map(({ result }) => result.agent_ms)) / 1000 : null,
  };
  return { scored, contender, summary };
}

type Measure = (trial: ScoredLocateTrial) => number | boolean | null;

/** Repeats are averaged first, so each case weighs the same. A trial that measures null is left out. */
function caseValues(
  trials: readonly ScoredLocateTrial[],
  measure: Measure,
): { value: number; cluster: string }[] {
  const cases = new Map<string, { total: number; repeats: number; cluster: string }>();
  for (const trial of trials) {
    const value = measure(trial);
    if (value === null) continue;
    let own = cases.get(trial.key.case);
    if (!own) {
      own = { total: 0, repeats: 0, cluster: trial.result.case.project };
      cases.set(trial.key.case, own);
    }
    own.total += Number(value);
    own.repeats++;
  }
  return [...cases.values()].map(({ total, repeats, cluster }) => ({ value: total / repeats, cluster }));
}

/** The mean over cases, with its interval clustered by repository. */
export function estimateOverCases(trials: readonly ScoredLocateTrial[], measure: Measure): Estimate {
  return clusteredMean(caseValues(trials, measure));
}

function meanOverCases(trials: readonly ScoredLocateTrial[], measure: Measure): number | null {
  const values = caseValues(trials, measure).map(({ value }) => value);
  return values.length > 0 ? mean(values) : null;
}

export const fileF1: Measure = ({ score }) => score.file_f1;
const isSilent: Measure = ({ result }) => result.answer === 'silent' && !wasRefused(result);

const gainOverTrivial: Measure = ({ score }) =>
  score.file_f1_trivial === null ? null : score.file_f1 - score.file_f1_trivial;

function summarizePhaseA(trials: ScoredLocateTrial[]): PhaseASummary {
  const f1 = estimateOverCases(trials, fileF1);
  const hitAt = (rank: number): number | null =>
    meanOverCases(trials, ({ score }) => (score.first_hit ?? Infinity) <= rank);
  const failures = groupBy(trials, ({ score }) => score.failure);
  return {
    mean_file_f1: f1.mean,
    file_f1_interval: f1.interval,
    precision: meanOverCases(trials, ({ score }) => score.precision),
    recall: meanOverCases(trials, ({ score }) => score.recall),
    hit_at: { 1: hitAt(1), 3: hitAt(3), 5: hitAt(5) },
    abstain_rate: meanOverCases(trials, ({ result }) => abstained(result)),
    silent_rate: meanOverCases(trials, isSilent),
    findable_file_f1: estimateOverCases(trials, ({ score }) => score.file_f1_findable),
    cases_with_created_labels: caseValues(trials, ({ result }) => result.created_labels.length || null)
      .length,
    audited_file_f1: estimateOverCases(trials, ({ score }) => score.file_f1_audited),
    trivial_file_f1: meanOverCases(trials, ({ score }) => score.file_f1_trivial),
    gain_over_trivial: clusteredMean(caseValues(trials, gainOverTrivial), 'difference'),
    failures: Object.fromEntries(
      FAILURE_CLASSES.map((name) => [name, failures.get(name)?.length ?? 0]),
    ) as Record<FailureClass, number>,
    n_entries: trials.length,
    n_cases: f1.n,
  };
}

/** Upstream counts silence as abstaining; we count only a declared "none". */
export function abstained(result: LocateResult): boolean {
  if (wasRefused(result)) return false;
  return followsUpstream(result) ? result.submitted.length === 0 : result.answer === 'none';
}

function summarizePhaseB(trials: ScoredLocateTrial[]): PhaseBSummary {
  const cleared = estimateOverCases(trials, ({ score }) => score.true_negative);
  return {
    true_negative_rate: cleared.mean,
    true_negative_interval: cleared.interval,
    false_positive_rate: meanOverCases(trials, ({ result }) => result.answer === 'files'),
    declared_none_rate: meanOverCases(trials, ({ result }) => result.answer === 'none'),
    silent_rate: meanOverCases(trials, isSilent),
    n_entries: trials.length,
    n_cases: cleared.n,
  };
}

/** Over the cases and repeats that have both phases scored. Neither always nor never submitting earns anything. */
function pairedScore(a: ScoredLocateTrial[], b: ScoredLocateTrial[]): Estimate {
  const pair = ({ key }: ScoredLocateTrial): string => `${key.repeat} ${key.case}`;
  const cleared = new Map(b.map((trial) => [pair(trial), trial.score.true_negative]));
  return estimateOverCases(a, (trial) => {
    const wasCleared = cleared.get(pair(trial));
    return wasCleared === undefined ? null : wasCleared && trial.score.first_hit !== null;
  });
}
