import { agentName } from '../agents/agent-name.js';
import type { Executor, RunControls, RunCounts, RunOutcome } from '../runs/index.js';
import { formatNumber } from '../tables/index.js';
import { tendingCache } from './cache-use.js';
import { withInterrupt } from './interrupt.js';
import type { RunFlags } from './options/run.js';
import { EXIT, printNote } from './output.js';
import { clock, progressBar, startProgress } from './progress.js';

const STAGES_SHOWN = 3;

/** Calls an entry point such as `runAudit` with progress on stderr, and sets the exit code if it is left incomplete. */
export async function withProgress<Summary extends { outcome: RunOutcome }>(
  flags: RunFlags & { out: string },
  run: (controls: RunControls) => Promise<Summary>,
): Promise<Omit<Summary, 'outcome'>> {
  const progress = startProgress();
  const start = Date.now();
  const stages = new Map<string, string>();
  let counted = '';
  const show = (): void =>
    progress.show([counted, ...[...stages.values()].slice(0, STAGES_SHOWN)].join(', '));
  const executor = await executorFor(flags, progress.note);
  const { outcome, ...summary } = await withInterrupt((signal) =>
    tendingCache(
      () =>
        run({
          workers: flags.workers,
          executor,
          limits: { maxCostUsd: flags.maxCost, concurrency: flags.concurrency },
          signal,
          onProgress(counts) {
            counted = status(counts, Date.now() - start);
            show();
          },
          onStage(key, stage) {
            if (stage === null) stages.delete(JSON.stringify(key));
            else stages.set(JSON.stringify(key), `${key.case}: ${stage}`);
            show();
          },
          onNote: (key, message) =>
            progress.note(`${key.case} (${agentName(key.agent)}, ${key.variant}): ${message}`),
        }),
      progress.note,
    ),
  ).finally(progress.done);

  const { planned, scored, kept, stopped } = outcome;
  if (stopped) printNote(`The run stopped: ${stopped}`);
  const earlier = kept > 0 ? `, ${kept} of them kept from before` : '';
  printNote(
    `${scored} of ${planned} trials scored${earlier}, in ${clock(Date.now() - start)}. Stored in ${flags.out}`,
  );
  if (scored < planned) {
    printNote(`${planned - scored} unscored. The same command runs those again.`);
    process.exitCode = EXIT.incomplete;
  }
  return summary;
}

/** The queue's code is loaded only for a run that asks for it. */
async function executorFor(
  { queue, store, lease }: RunFlags,
  onNote: (message: string) => void,
): Promise<Executor | undefined> {
  if (queue === undefined) return undefined;
  const { queueExecutor } = await import('../fleet/index.js');
  const shippings = await (await import('../tracks.js')).loadShippings();
  return queueExecutor({ queue, store, leaseSeconds: lease, shippings, onNote });
}

function status({ planned, kept, scored, failed, running, costUsd }: RunCounts, elapsedMs: number): string {
  const ended = scored + failed;
  const fresh = ended - kept;
  return [
    `${progressBar(ended, planned)} trials`,
    running > 0 && `${running} running`,
    failed > 0 && `${failed} failed`,
    costUsd > 0 && formatNumber(costUsd, 'usd'),
    fresh >= 5 && `about ${clock((elapsedMs / fresh) * (planned - ended))} left`,
  ]
    .filter(Boolean)
    .join(', ');
}
