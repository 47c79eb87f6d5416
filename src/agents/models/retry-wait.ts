import type { FaultKind, ModelFault } from './model-fault.js';

const FIRST_WAIT_MS: Partial<Record<FaultKind, number>> = {
  'rate-limit': 1000,
  transient: 250,
  unavailable: 250,
  silence: 250,
  unreachable: 250,
};
const MAX_BACKOFF_MS = 60_000;
/** A server that asks for more is better met by resuming the run later. */
const MAX_RETRY_AFTER_MS = 600_000;
const MAX_RETRIES: Partial<Record<FaultKind, number>> = {
  // A server that is not there seldom comes back within seconds, and every trial would wait for it.
  unreachable: 2,
  // Each try has taken the whole limit on silence.
  silence: 1,
};
/** A large model takes minutes to read from disk. */
const MAX_LOADING_MS = 900_000;
const MAX_LOADING_WAIT_MS = 5000;

/** How long to wait for a model that has been loading for `waitedMs`, or undefined to give up. */
export function loadingWaitMs(waitedMs: number): number | undefined {
  return waitedMs < MAX_LOADING_MS ? Math.min(MAX_LOADING_WAIT_MS, 250 + waitedMs / 2) : undefined;
}

/**
 * How long to wait before retry number `retry` (from 1), or undefined to give up.
 * `repeats` counts the tries just before this one that failed in the same way.
 */
export function retryWaitMs(
  fault: ModelFault,
  retry: number,
  retries: number,
  repeats = 0,
): number | undefined {
  const first = FIRST_WAIT_MS[fault.kind];
  if (first === undefined || retry > retries) return undefined;
  if (retry > (MAX_RETRIES[fault.kind] ?? retries)) return undefined;
  if (fault.retryAfterMs !== undefined)
    return fault.retryAfterMs > MAX_RETRY_AFTER_MS ? undefined : fault.retryAfterMs;
  // One 503 after another often comes from a server that is starting, which takes longer than a hiccup does.
  const doublings = retry - 1 + (fault.kind === 'unavailable' ? repeats : 0);
  // The jitter keeps parallel trials from coming back all at once.
  return Math.min(MAX_BACKOFF_MS, first * 2 ** doublings) * (0.75 + Math.random() / 4);
}
