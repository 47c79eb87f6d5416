import { setMaxListeners } from 'node:events';
import { addUsage, NO_USAGE, type TraceEvent, type Usage } from '../agents/index.js';
import { errorCode, errorMessage, SetupError, StopRunError } from '../errors/index.js';
import { makeTempDir, redact } from '../host/index.js';
import type { PlannedTrial, TrialContext, TrialRunner } from './track.js';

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

export function failure(error: unknown, said: string = errorMessage(error)): Attempt<never>['outcome'] {
  const message = redact(said);
  if (isDiskFull(error)) return { status: 'error', error: `the disk is full: ${message}`, stopsRun: true };
  const stopsRun = error instanceof StopRunError || error instanceof SetupError;
  return { status: 'error', error: message, stopsRun };
}

/** Also when the error was wrapped, or is a child program's. */
export function isDiskFull(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  const full =
    ['ENOSPC', 'EDQUOT'].includes(errorCode(error) ?? '') || /no space left on device/i.test(error.message);
  return full || isDiskFull(error.cause);
}

/** An attempt that failed before the trial began. */
export function failedAttempt<Result>(error: unknown): Attempt<Result> {
  return {
    outcome: failure(error),
    startedAt: new Date().toISOString(),
    durationMs: 0,
    usage: NO_USAGE,
    events: [],
  };
}

/** Never rejects: whatever goes wrong is the attempt's outcome. */
export async function attemptTrial<Input, Result>(
  runner: TrialRunner<Input, Result>,
  trial: PlannedTrial<Input>,
  context: Omit<TrialContext, 'record' | 'artifactsDir'>,
): Promise<Attempt<Result>> {
  const startedAt = new Date().toISOString();
  const start = performance.now();
  const events: TraceEvent[] = [];
  let artifacts: Promise<string> | undefined;
  let outcome: Attempt<Result>['outcome'];
  // A signal of the trial's own: Node keeps a note of each signal that is derived from the run's, for as long as the run lasts.
  const own = new AbortController();
  const abort = (): void => own.abort(context.signal.reason);
  setMaxListeners(0, own.signal);
  if (context.signal.aborted) abort();
  context.signal.addEventListener('abort', abort);
  try {
    // Loaded here, as a command that only reads a run has no use for the many modules behind it.
    const { whileUsingCache } = await import('../cases/index.js');
    const result = await whileUsingCache(() =>
      runner.run(trial, {
        ...context,
        signal: own.signal,
        record: (event) =>
          events.push(event.type === 'note' ? { ...event, text: redact(event.text) } : event),
        artifactsDir: () => (artifacts ??= makeTempDir()),
      }),
    );
    outcome = { status: 'scored', result };
  } catch (error) {
    const { aborted, reason } = context.signal;
    outcome = failure(error, aborted ? `stopped: ${errorMessage(reason)}` : undefined);
  }
  context.signal.removeEventListener('abort', abort);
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
