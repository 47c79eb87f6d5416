import { NO_USAGE, type TraceEvent, type Usage } from '../agents/index.js';
import { openRun } from './open-run.js';
import type { StoredTrack } from './read-run.js';
import { trialId } from './run-folder.js';
import { withRunLock } from './run-lock.js';
import { storeAttempt } from './store-trial.js';
import type { TrialKey } from './track.js';

/** A trial that another harness ran. */
export interface ImportedTrial<Result> {
  key: TrialKey;
  result: Result;
  events?: TraceEvent[];
  usage?: Usage;
  startedAt?: string;
  durationMs?: number;
}

/** Stores finished trials in a run folder, and resolves to how many were new. Scored ones are never replaced. */
export function importTrials<Result>(
  dir: string,
  track: StoredTrack<Result>,
  { pins, trials }: { pins: Record<string, unknown>; trials: ImportedTrial<Result>[] },
): Promise<number> {
  return withRunLock(dir, async () => {
    const run = await openRun(dir, track, { pins, trials: trials.map(({ key }) => ({ key, input: null })) });
    const done = new Set(run.trials.filter(({ status }) => status === 'scored').map(({ id }) => id));
    const fresh = trials.filter(({ key }) => !done.has(trialId(key)));
    for (const { key, result, events = [], usage, startedAt, durationMs = 0 } of fresh) {
      await storeAttempt(
        dir,
        { track: track.name, key, earlierCostUsd: 0 },
        {
          outcome: { status: 'scored', result },
          startedAt: startedAt ?? new Date().toISOString(),
          durationMs,
          usage: usage ?? { ...NO_USAGE, cost_usd: null },
          events,
        },
      );
    }
    return fresh.length;
  });
}
