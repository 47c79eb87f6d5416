import type { FaultKind, ModelFault } from './model-fault.js';

const FIRST_WAIT_MS: Partial<Record<FaultKind, number>> = {
  'rate-limit': 1000,
  transient: 250,
  unreachable: 250,
};
const MAX_BACKOFF_MS = 60_000;
/** A server that asks for more is better met by resuming the run later. */
const MAX_RETRY_AFTER_MS = 600_000;
/** A server that is not there seldom comes back within seconds, and every trial would wait for it. */
const MAX_UNREACHABLE_RETRIES = 2;

/** How long to wait before retry number `retry` (from 1), or undefined to give up. */
export function retryWaitMs(fault: ModelFault, retry: number, retries: number): number | undefined {
  const first = FIRST_WAIT_MS[fault.kind];
  if (first === undefined || retry > retries) return undefined;
  if (fault.kind === 'unreachable' && retry > MAX_UNREACHABLE_RETRIES) return undefined;
  if (fault.retryAfterMs !== undefined)
    return fault.retryAfterMs > MAX_RETRY_AFTER_MS ? undefined : fault.retryAfterMs;
  // The jitter keeps parallel trials from coming back all at once.
  return Math.min(MAX_BACKOFF_MS, first * 2 ** (retry - 1)) * (0.75 + Math.random() / 4);
}
