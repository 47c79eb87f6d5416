import { setMaxListeners } from 'node:events';
import type { GateLimits } from '../agents/index.js';
import { errorMessage, StopRunError } from '../errors/index.js';
import { removeAbandonedTempDirs, removeTree } from '../host/index.js';
import { sum } from '../stats/index.js';
import { type Attempt, isDiskFull } from './attempt.js';
import type { Executor } from './executor.js';
import { localExecutor } from './local-executor.js';
import { openRun } from './open-run.js';
import { trialCost } from './read-run.js';
import { trialId } from './run-folder.js';
import { withRunLock } from './run-lock.js';
import { storeAttempt } from './store-trial.js';
import type { PlannedTrial, RunPlan, Track, TrialKey } from './track.js';

export interface RunCounts {
  planned: number;
  /** Scored by an earlier command. */
  kept: number;
  /** With the kept ones. */
  scored: number;
  failed: number;
  running: number;
  /** Of the whole folder. */
  costUsd: number;
}

export interface RunOutcome extends RunCounts {
  /** Why the run ended before its plan did. */
  stopped?: string;
}

export interface RunControls {
  workers?: number;
  /** In place of this process's own workers. */
  executor?: Executor;
  limits?: GateLimits;
  signal?: AbortSignal;
  onProgress?(counts: RunCounts): void;
  /** A trial's failure or retry, as it happens. */
  onNote?(key: TrialKey, message: string): void;
  /** What a running trial is doing now, on tracks that say. Null when the trial has ended. */
  onStage?(key: TrialKey, stage: string | null): void;
}

export interface RunRequest<Settings, Input, Result> {
  track: Track<Settings, Input, Result>;
  plan: RunPlan<Settings, Input>;
  outDir: string;
}

/** Runs the planned trials that have no score yet. It is complete when `scored` equals `planned`. */
export function executeRun<Settings, Input, Result>(
  options: RunRequest<Settings, Input, Result> & RunControls,
): Promise<RunOutcome> {
  return withRunLock(options.outDir, () => execute(options));
}

async function execute<Settings, Input, Result>(
  options: RunRequest<Settings, Input, Result> & RunControls,
): Promise<RunOutcome> {
  const { track, plan, outDir, onProgress, onNote, onStage } = options;
  const { trials, damaged } = await openRun(outDir, track, plan);
  await removeAbandonedTempDirs();
  for (const key of damaged) onNote?.(key, 'its stored record is damaged, so it counts as not run');

  const costs = new Map(trials.map((trial) => [trial.id, trialCost(trial)]));
  const done = new Set(trials.filter(({ status }) => status === 'scored').map(({ id }) => id));
  const planned = new Map(plan.trials.map((trial) => [trialId(trial.key), trial]));
  const open = [...planned].filter(([id]) => !done.has(id)).map(([, trial]) => trial);
  const kept = planned.size - open.length;
  const counts = {
    planned: planned.size,
    kept,
    scored: kept,
    failed: 0,
    running: 0,
    costUsd: sum(costs.values()),
  };

  const stop = new AbortController();
  const signal = AbortSignal.any([stop.signal, ...(options.signal ? [options.signal] : [])]);
  setMaxListeners(0, signal);

  async function take({ key }: PlannedTrial<Input>, attempt: Attempt<Result>): Promise<void> {
    const { outcome, usage, artifactsDir } = attempt;
    const cutShort = outcome.status === 'error' && signal.aborted;
    if (outcome.status === 'error' && outcome.stopsRun) stop.abort(new StopRunError(outcome.error));
    counts.costUsd += usage.cost_usd ?? 0;
    try {
      // A trial that was cut short is simply not run yet, unless its tokens have to be accounted for.
      if (!cutShort || usage.input_tokens > 0) {
        await storeAttempt(
          outDir,
          { track: track.name, key, earlierCostUsd: costs.get(trialId(key)) ?? 0 },
          attempt,
        );
        counts[outcome.status === 'scored' ? 'scored' : 'failed'] += 1;
      }
      if (outcome.status === 'error' && !signal.aborted) onNote?.(key, `error: ${outcome.error}`);
    } catch (cause) {
      const why = isDiskFull(cause) ? 'the disk is full' : errorMessage(cause);
      stop.abort(new StopRunError(`cannot store a trial in ${outDir}: ${why}`, { cause }));
    }
    if (artifactsDir !== undefined) await removeTree(artifactsDir);
    onStage?.(key, null);
    counts.running = Math.max(0, counts.running - 1);
    onProgress?.({ ...counts });
  }

  onProgress?.({ ...counts });
  if (open.length > 0) {
    await (options.executor ?? localExecutor(options.workers))({
      track,
      settings: plan.settings,
      outDir,
      trials: open,
      limits: options.limits ?? {},
      spentUsd: counts.costUsd,
      signal,
      stop: (reason) => stop.abort(reason),
      onStart() {
        counts.running += 1;
        onProgress?.({ ...counts });
      },
      notify: ({ key }, message) => onNote?.(key, message),
      stage: ({ key }, name) => onStage?.(key, name),
      take,
    });
  }
  return signal.aborted && counts.scored < counts.planned
    ? { ...counts, stopped: errorMessage(signal.reason) }
    : counts;
}
