import { availableParallelism } from 'node:os';
import { attemptTrial } from './attempt.js';
import type { Executor } from './executor.js';
import { createLocalGate } from './local-gate.js';

/** Trials mostly wait, on a model or a child process, so there are more workers than cores. */
export function defaultWorkers(): number {
  return Math.min(16, Math.max(4, availableParallelism()));
}

export function localExecutor(workers: number = defaultWorkers()): Executor {
  return async ({ track, settings, trials, limits, spentUsd, signal, onStart, notify, take }) => {
    const runner = await track.open(settings);
    const gate = createLocalGate(limits, spentUsd);
    const queue = trials.values();
    async function work(): Promise<void> {
      for (const trial of queue) {
        if (signal.aborted) return;
        onStart(trial);
        await take(
          trial,
          await attemptTrial(runner, trial, { signal, gate, notify: (text) => notify(trial, text) }),
        );
      }
    }
    try {
      await Promise.all(Array.from({ length: Math.min(workers, trials.length) }, work));
    } finally {
      await runner.close?.();
    }
  };
}
