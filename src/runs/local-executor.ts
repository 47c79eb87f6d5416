import { availableParallelism } from 'node:os';
import { attemptTrial } from './attempt.js';
import type { Executor } from './executor.js';
import { createLocalGate } from './local-gate.js';

/** Trials mostly wait, on a model or a child process, so there are more workers than cores. */
export function defaultWorkers(): number {
  return Math.min(16, Math.max(4, availableParallelism()));
}

export function localExecutor(workers: number = defaultWorkers()): Executor {
  return async (batch) => {
    const { track, settings, outDir, trials, limits, spentUsd, signal, onStart, notify, stage, take } = batch;
    const runner = await track.open(settings);
    const gate = createLocalGate(limits, spentUsd);
    const queue = trials.entries();
    let prefetching: Promise<unknown> | undefined;
    function prefetch(trial: (typeof trials)[number] | undefined): void {
      if (!trial || prefetching) return;
      prefetching = runner
        .prefetch?.(trial, { notify: (text) => notify(trial, text) })
        .catch(() => {})
        .finally(() => {
          prefetching = undefined;
        });
    }
    async function work(): Promise<void> {
      for (const [index, trial] of queue) {
        if (signal.aborted) return;
        onStart(trial);
        const attempt = attemptTrial(runner, trial, {
          signal,
          gate,
          outDir,
          notify: (text) => notify(trial, text),
          stage: (name) => stage?.(trial, name),
        });
        prefetch(trials[index + 1]);
        await take(trial, await attempt);
      }
    }
    try {
      await Promise.all(Array.from({ length: Math.min(workers, trials.length) }, work));
    } finally {
      await prefetching;
      await runner.close?.();
    }
  };
}
