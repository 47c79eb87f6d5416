import { randomBytes } from 'node:crypto';
import { realpath } from 'node:fs/promises';
import { hostname } from 'node:os';
import { errorMessage, InputError, SetupError } from '../errors/index.js';
import { sha256 } from '../host/index.js';
import type { Batch, Executor } from '../runs/executor.js';
import { BatchState } from './batch-state.js';
import { type Connection, connect, unlessAborted } from './connect.js';
import { Coordinator } from './coordinator.js';
import type { AnyShipping, ShippedSettings } from './shipping.js';
import { openStore } from './store/store.js';

const DEFAULT_LEASE_SECONDS = 30;
/** Leases for which Redis may stay away before the run stops. */
const MAX_SILENT_LEASES = 10;
const WIND_DOWN_MS = 10_000;

export interface QueueOptions {
  /** A `redis://` or `rediss://` URL. */
  queue: string;
  /** `s3://BUCKET/PREFIX` or a shared folder. Without one, files go through Redis. */
  store?: string;
  shippings: readonly AnyShipping[];
  /** How long a silent worker keeps its trials and its places at a provider. */
  leaseSeconds?: number;
  onNote?(message: string): void;
}

/** Has a fleet of workers run the trials. */
export function queueExecutor(options: QueueOptions): Executor {
  return async (batch) => {
    const connection = await connect(options.queue, options.onNote ?? (() => {}));
    try {
      await coordinate(batch as Batch<ShippedSettings, unknown, unknown>, connection, options);
    } finally {
      connection.redis.disconnect();
    }
  };
}

async function coordinate(
  batch: Batch<ShippedSettings, unknown, unknown>,
  { redis, address }: Connection,
  options: QueueOptions,
): Promise<void> {
  const { leaseSeconds = DEFAULT_LEASE_SECONDS, onNote = () => {} } = options;
  const leaseMs = Math.max(1000, Math.round(leaseSeconds * 1000));
  const shipping = options.shippings.find(({ track }) => track === batch.track);
  if (!shipping) throw new InputError(`This ${batch.track.name} command cannot run on a queue.`);
  const store = options.store === undefined ? undefined : await openStore(options.store);
  const run = sha256(`${hostname()} ${await realpath(batch.outDir)}`).slice(0, 16);
  const state = new BatchState(redis, `${run}-${randomBytes(8).toString('hex')}`);
  const coordinator = new Coordinator(batch, { state, store, shipping, leaseMs, onNote });

  const giveUp = new AbortController();
  let stoppedAt: number | undefined;
  const watchdog = setInterval(() => {
    const silentMs = performance.now() - coordinator.lastContact;
    if (silentMs > MAX_SILENT_LEASES * leaseMs)
      batch.stop(
        new SetupError(`the queue at ${address} has not answered for ${Math.round(silentMs / 1000)} s`),
      );
    if (!batch.signal.aborted) return;
    stoppedAt ??= performance.now();
    if (redis.status !== 'ready' || performance.now() - stoppedAt > Math.min(leaseMs, WIND_DOWN_MS))
      giveUp.abort();
  }, 100);

  async function work(): Promise<void> {
    await store?.put(state.probe, Buffer.from(state.id));
    // This process holds the folder's lock, so another batch of the same folder is a killed command's.
    for (const other of await BatchState.list(redis))
      await (other.run === run ? other.clear().catch(() => {}) : other.clearIfGone());
    await coordinator.run();
  }

  try {
    await unlessAborted(work(), giveUp.signal);
  } catch (error) {
    batch.stop(
      error instanceof SetupError ? error : new Error(`on the queue at ${address}: ${errorMessage(error)}`),
    );
  } finally {
    clearInterval(watchdog);
    await coordinator.end();
    const tidying = [store?.remove(state.probe), redis.status === 'ready' && state.clear()];
    // What cannot be removed now is removed by the next worker or coordinator that sees it.
    await unlessAborted(Promise.all(tidying), AbortSignal.timeout(WIND_DOWN_MS)).catch(() => {});
  }
}

/** Throws as a run would, if the queue or its store cannot be reached. */
export async function assertQueueAnswers(
  { queue, store }: Pick<QueueOptions, 'queue' | 'store'>,
  onNote: (message: string) => void,
): Promise<void> {
  (await connect(queue, onNote)).redis.disconnect();
  if (store !== undefined) await openStore(store);
}
