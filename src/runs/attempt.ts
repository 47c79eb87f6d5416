import { addUsage, type EpisodeContext, NO_USAGE, type TraceEvent, type Usage } from '../agents/index.js';
import { errorCode, errorMessage, SetupError, StopRunError } from '../errors/index.js';
import { makeTempDir } from '../host/index.js';
import type { PlannedTrial, TrialRunner } from './track.js';

/** One go at a trial. Plain JSON. */
export interface Attempt<Result> {
  outcome: { status: 'scored'; result: Result } | { status: 'error'; error: string; stopsRun: boolean };
  startedAt: string;
  durationMs: number;
  usage: Usage;
  events: TraceEvent[];
  /** A temporary folder, which the taker of the attempt moves or removes. */
  artifactsDir?: string;
}

/** Never rejects: whatever goes wrong is the attempt's outcome. */
export async function attemptTrial<Input, Result>(
  runner: TrialRunner<Input, Result>,
  trial: PlannedTrial<Input>,
  context: Omit<EpisodeContext, 'record'>,
): Promise<Attempt<Result>> {
  const startedAt = new Date().toISOString();
  const start = performance.now();
  const events: TraceEvent[] = [];
  let artifacts: Promise<string> | undefined;
  let outcome: Attempt<Result>['outcome'];
  try {
    const result = await runner.run(trial, {
      ...context,
      record: (event) => events.push(event),
      artifactsDir: () => (artifacts ??= makeTempDir()),
    });
    outcome = { status: 'scored', result };
  } catch (error) {
    const cause = context.signal.aborted
      ? `stopped: ${errorMessage(context.signal.reason)}`
      : errorMessage(error);
    const stopsRun =
      error instanceof StopRunError || error instanceof SetupError || errorCode(error) === 'ENOSPC';
    outcome = { status: 'error', error: cause, stopsRun };
  }
  return {
    outcome,
    startedAt,
    durationMs: Math.round(performance.now() - start),
    usage: events.reduce(
      (total, event) => ('usage' in event && event.usage ? addUsage(total, event.usage) : total),
      NO_USAGE,
    ),
    events,
    artifactsDir: await artifacts?.catch(() => undefined),
  };
}
