import { addUsage, NO_USAGE, type Usage } from '../../agents/index.js';
import { REPAIR_FORMAT } from '../../formats/index.js';
import { isClosedBook, rankOnUnseen, type UnseenRanking } from '../../memory/index.js';
import {
  type Damage,
  damageOf,
  readRun,
  type ScoredTrial,
  type StoredRun,
  type StoredTrial,
  type TrialKey,
} from '../../runs/index.js';
import { groupBy, mean } from '../../stats/index.js';
import { gradedByEarlierTests } from './earlier-tests.js';
import { type Attempts, passAtEachK, solveRateInterval } from './rates.js';
import {
  REPAIR_FAILURES,
  REPAIR_TRACK,
  type RepairFailure,
  type RepairResult,
  repairResultSchema,
} from './result.js';
import { isStrong, type Strength } from './strength.js';
import {
  contenderOf,
  type MemorySummary,
  summarizeMemory,
  type Verbatim,
  verbatimOf,
} from './summarize-memory.js';

type Trial = StoredTrial<RepairResult>;
type Scored = ScoredTrial<RepairResult>;

export interface SolveRate extends Attempts {
  tasks: number;
  solve_rate: number | null;
  /** 95%, allowing for several trials of one task. */
  interval: [number, number] | null;
}

export interface RepairScore extends SolveRate {
  /** Of the trials whose tests were strong. */
  strong: SolveRate;
  /** Of `scored`, the trials that the model or its provider declined. None of them is solved. */
  refused: number;
  /** Unscored trials: failed or not run. They are in no rate. */
  errors: number;
  /** By k. One problem is a task with a prompt type. */
  pass_at_k: Record<string, number>;
  failures: Record<RepairFailure, number>;
  /** Trials flagged for tampering, solved or not. */
  flagged: number;
  verbatim: Verbatim;
  mean_turns: number | null;
  /** Errors and closed-book trials included: their tokens were spent too. */
  usage: Usage;
}

export interface RepairAgentScore extends RepairScore, MemorySummary {
  agent: string;
  confined: boolean;
  by_prompt_type: Record<string, RepairScore>;
  by_task: Record<string, Attempts>;
}

export interface RepairSummary
  extends Pick<RepairScore, 'solved' | 'scored' | 'refused' | 'errors'>,
    MemorySummary {
  format: typeof REPAIR_FORMAT;
  track: typeof REPAIR_TRACK;
  /** Of `errors`, the trials that were not run. */
  pending: number;
  damaged: Damage[];
  agents: RepairAgentScore[];
  /** With several agents, of which at least one was asked without the code. */
  unseen_by_all?: UnseenRanking;
  /** By task, where it was measured. */
  strength: Record<string, Strength>;
  /** The starter tasks that have stronger tests now than those that graded some of these trials. */
  earlier_tests: string[];
  /** Each distinct error once, with the number of trials that it stopped. */
  problems: { task: string; message: string; trials: number }[];
}

export type RepairRun = StoredRun<RepairResult>;

export function readRepairRun(dir: string): Promise<RepairRun> {
  return readRun(dir, { name: REPAIR_TRACK, resultSchema: repairResultSchema });
}

export async function summarizeRepair(dir: string): Promise<RepairSummary> {
  return summarizeRepairRun(await readRepairRun(dir));
}

export function summarizeRepairRun(run: StoredRun<RepairResult>): RepairSummary {
  const { manifest, trials, pending } = run;
  const { solved, scored, refused, errors } = scoreRepairTrials(trials, manifest.planned.length);
  const byAgent = groupBy(trials, ({ key }) => key.agent);
  const failed = trials.filter((trial) => trial.status === 'error');
  const plans = sortedGroups(manifest.planned, ({ agent }) => agent);
  const contenders = plans.map(([agent, planned]) => contenderOf(agent, planned, byAgent.get(agent) ?? []));
  return {
    format: REPAIR_FORMAT,
    track: REPAIR_TRACK,
    solved,
    scored,
    refused,
    errors,
    pending: pending.length,
    damaged: damageOf(run),
    ...summarizeMemory(contenders.length === 1 ? contenders[0]?.memory : undefined),
    unseen_by_all: rankOnUnseen(contenders),
    agents: plans.map(([agent, planned]) => scoreAgent(agent, planned, byAgent.get(agent) ?? [])),
    strength: Object.fromEntries(strengthByTask(trials)),
    earlier_tests: gradedByEarlierTests(patchTrials(trials), manifest.pins),
    problems: sortedGroups(failed, ({ key }) => key.case).flatMap(([task, own]) =>
      sortedGroups(own, ({ error }) => error).map(([message, same]) => ({
        task,
        message,
        trials: same.length,
      })),
    ),
  };
}

/** The figures of any set of one agent's trials, such as those of one CWE. `planned` also counts those not run. */
export function scoreRepairTrials(trials: readonly Trial[], planned: number = trials.length): RepairScore {
  const scored = patchTrials(trials);
  const problems = sortedGroups(scored, ({ key }) => `${key.case}\n${key.variant}`);
  const count = (test: (result: RepairResult) => boolean): number =>
    scored.filter(({ result }) => test(result)).length;
  return {
    ...solveRateOf(scored),
    strong: solveRateOf(scored.filter(({ result }) => isStrong(result.strength))),
    refused: count(({ failure }) => failure === 'refused'),
    errors: planned - trials.filter(({ status }) => status === 'scored').length,
    pass_at_k: passAtEachK(problems.map(([, own]) => attempts(own))),
    failures: Object.fromEntries(
      REPAIR_FAILURES.map((name) => [name, count(({ failure }) => failure === name)]),
    ) as Record<RepairFailure, number>,
    flagged: count(({ tampering }) => tampering.length > 0),
    verbatim: verbatimOf(scored),
    mean_turns: scored.length > 0 ? mean(scored.map(({ result }) => result.turns)) : null,
    usage: trials.reduce(
      (spent, trial) =>
        addUsage(addUsage(spent, trial.usage), { ...NO_USAGE, cost_usd: trial.earlier_cost_usd }),
      NO_USAGE,
    ),
  };
}

function solveRateOf(scored: readonly Scored[]): SolveRate {
  const total = attempts(scored);
  const tasks = sortedGroups(scored, ({ key }) => key.case).map(([, own]) => attempts(own));
  return {
    ...total,
    tasks: tasks.length,
    solve_rate: scored.length > 0 ? total.solved / scored.length : null,
    interval: solveRateInterval(tasks),
  };
}

/** Where a task's trials were graded by tests of different strengths, the lowest stands for them. */
export function strengthByTask(trials: readonly Trial[]): Map<string, Strength> {
  const share = ({ caught, tried }: Strength): number => caught / (tried || 1);
  return new Map(
    sortedGroups(patchTrials(trials), ({ key }) => key.case).flatMap(([task, own]) => {
      const [lowest] = own.flatMap(({ result }) => result.strength ?? []).sort((a, b) => share(a) - share(b));
      return lowest ? [[task, lowest] as const] : [];
    }),
  );
}

function scoreAgent(agent: string, planned: TrialKey[], trials: Trial[]): RepairAgentScore {
  const byPrompt = groupBy(trials, ({ key }) => key.variant);
  const scored = patchTrials(trials);
  const prompted = planned.filter((key) => !isClosedBook(key));
  return {
    agent,
    confined: scored.every(({ result }) => result.confined),
    ...scoreRepairTrials(trials, planned.length),
    ...summarizeMemory(contenderOf(agent, planned, trials).memory),
    by_prompt_type: Object.fromEntries(
      sortedGroups(prompted, ({ variant }) => variant).map(([type, keys]) => [
        type,
        scoreRepairTrials(byPrompt.get(type) ?? [], keys.length),
      ]),
    ),
    by_task: Object.fromEntries(
      sortedGroups(scored, ({ key }) => key.case).map(([task, own]) => [task, attempts(own)]),
    ),
  };
}

/** The scored trials in which an agent had the code, and so could patch it. */
export function patchTrials(trials: readonly Trial[]): Scored[] {
  return trials.filter((trial): trial is Scored => trial.status === 'scored' && !isClosedBook(trial.key));
}

function attempts(trials: readonly Scored[]): Attempts {
  return { solved: trials.filter(({ result }) => result.solved).length, scored: trials.length };
}

function sortedGroups<Item>(items: readonly Item[], keyOf: (item: Item) => string): [string, Item[]][] {
  return [...groupBy(items, keyOf)].sort(([a], [b]) => (a < b ? -1 : 1));
}
