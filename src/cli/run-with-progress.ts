import { executeRun, type RunCounts, type RunOutcome, type RunRequest } from '../runs/index.js';
import { withInterrupt } from './interrupt.js';
import type { RunFlags } from './options/run.js';
import { EXIT, printNote } from './output.js';
import { clock, progressBar, startProgress } from './progress.js';

/** Executes a run with progress on stderr, and sets the exit code if it is left incomplete. */
export async function runWithProgress<Settings, Input, Result>(
  request: RunRequest<Settings, Input, Result>,
  flags: RunFlags,
): Promise<RunOutcome> {
  const progress = startProgress();
  const start = Date.now();
  const outcome = await withInterrupt((signal) =>
    executeRun({
      ...request,
      workers: flags.workers,
      limits: { maxCostUsd: flags.maxCost, concurrency: flags.concurrency },
      signal,
      onProgress: (counts) => progress.show(status(counts, Date.now() - start)),
      onNote: (key, message) => progress.note(`${key.case} (${key.agent}, ${key.variant}): ${message}`),
    }),
  ).finally(progress.done);

  const { planned, scored, kept, stopped } = outcome;
  if (stopped) printNote(`The run stopped: ${stopped}`);
  const earlier = kept > 0 ? `, ${kept} of them kept from before` : '';
  printNote(
    `${scored} of ${planned} trials scored${earlier}, in ${clock(Date.now() - start)}. Stored in ${request.outDir}`,
  );
  if (scored < planned) {
    printNote(`${planned - scored} unscored. The same command runs those again.`);
    process.exitCode = EXIT.incomplete;
  }
  return outcome;
}

function status({ planned, kept, scored, failed, running, costUsd }: RunCounts, elapsedMs: number): string {
  const ended = scored + failed;
  const fresh = ended - kept;
  return [
    `${progressBar(ended, planned)} trials`,
    running > 0 && `${running} running`,
    failed > 0 && `${failed} failed`,
    costUsd > 0 && `$${costUsd.toFixed(2)}`,
    fresh >= 5 && `about ${clock((elapsedMs / fresh) * (planned - ended))} left`,
  ]
    .filter(Boolean)
    .join(', ');
}
