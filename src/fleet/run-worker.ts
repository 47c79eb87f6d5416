import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { hostname } from 'node:os';
import type { Redis } from 'ioredis';
import { errorMessage } from '../errors/index.js';
import { removeAbandonedTempDirs } from '../host/index.js';
import { defaultWorkers } from '../runs/local-executor.js';
import { BatchState } from './batch-state.js';
import { BatchWorker, type WorkerSetup } from './batch-worker.js';
import { connect, unlessAborted } from './connect.js';
import { openStore } from './store/store.js';

const POLL_MS = 200;
const WIND_DOWN_MS = 5000;

export interface WorkerOptions extends Pick<WorkerSetup, 'shippings' | 'policy' | 'slots' | 'onTrial'> {
  queue: string;
  store?: string;
  /** Ends the worker. Its trials go back to the queue. */
  signal: AbortSignal;
  onNote?(message: string): void;
}

/** A batch that this worker has seen: it is getting ready, takes part, or has declined. */
interface KnownBatch {
  state: BatchState;
  joining: Promise<void>;
  worker?: BatchWorker;
  refusal?: string;
}

/** Does the trials of every run on the queue, until `signal` aborts. */
export async function runWorker(options: WorkerOptions): Promise<void> {
  const { signal, slots = defaultWorkers(), onNote = () => {} } = options;
  const store = options.store === undefined ? undefined : await openStore(options.store);
  const { redis, address } = await connect(options.queue, onNote);
  const abandon = new AbortController();
  setMaxListeners(0, abandon.signal);
  const name = `${hostname()}:${process.pid}`;
  const worker = new FleetWorker(redis, { ...options, name, store, abandon: abandon.signal }, slots, onNote);
  try {
    await removeAbandonedTempDirs();
    onNote(`Worker ${name} is ready at ${address}, for ${slots} trials at once.`);
    await unlessAborted(worker.serve(signal), signal).catch((error: unknown) => {
      if (!signal.aborted) throw error;
    });
  } finally {
    const timer = setTimeout(() => abandon.abort(), redis.status === 'ready' ? WIND_DOWN_MS : 0);
    await worker.leaveAll();
    clearTimeout(timer);
    redis.disconnect();
  }
}

class FleetWorker {
  private readonly id = randomUUID();
  private readonly batches = new Map<string, KnownBatch>();
  private readonly leaving = new Set<Promise<void>>();
  private beats = 0;
  private wake = (): void => {};

  constructor(
    private readonly redis: Redis,
    private readonly parts: WorkerSetup,
    private readonly slots: number,
    private readonly onNote: (message: string) => void,
  ) {}

  async serve(signal: AbortSignal): Promise<void> {
    let lookedAt = Number.NEGATIVE_INFINITY;
    let lastError: string | undefined;
    while (!signal.aborted) {
      let timer: NodeJS.Timeout | undefined;
      const woken = new Promise<void>((resolve) => {
        this.wake = resolve;
        timer = setTimeout(resolve, this.batches.size > 0 ? POLL_MS / 4 : POLL_MS);
      });
      try {
        if (performance.now() - lookedAt > POLL_MS / 2) {
          await this.look(signal);
          lookedAt = performance.now();
        }
        await this.fillSlots(signal);
        lastError = undefined;
      } catch (error) {
        // Redis refuses commands while it is full or a replica, and both pass.
        if (!signal.aborted && lastError !== errorMessage(error))
          this.onNote(`The queue refuses: ${errorMessage(error)}`);
        lastError = errorMessage(error);
      }
      await woken;
      clearTimeout(timer);
    }
  }

  async leaveAll(): Promise<void> {
    for (const batch of this.batches.values()) this.leave(batch);
    await Promise.all(this.leaving);
  }

  private async look(signal: AbortSignal): Promise<void> {
    const states = new Map((await BatchState.list(this.redis)).map((state) => [state.id, state]));
    for (const [id, { state }] of this.batches) states.set(id, state);
    for (const state of states.values()) {
      const status = await state.status();
      const known = this.batches.get(state.id);
      if (signal.aborted) return;
      if (status === 'gone') {
        if (known) this.leave(known, { last: true });
        else if (this.leaving.size === 0) await state.clearIfGone();
        continue;
      }
      const { worker, refusal } = known ?? this.join(state);
      if (status === 'stopping') worker?.cutShort();
      const presence = { name: this.parts.name, slots: worker?.slots ?? 0, refusal };
      await state.reportWorker(this.id, presence, ++this.beats);
    }
  }

  private join(state: BatchState): KnownBatch {
    const prepare = async (): Promise<void> => {
      await removeAbandonedTempDirs();
      const text = await unlessAborted(state.announcement(), this.parts.abandon);
      if (text === null) throw new Error('the run has ended.');
      batch.worker = await BatchWorker.join(state, text, this.parts);
      const { track, agents } = batch.worker.announcement;
      this.onNote(`Joined ${track} run ${state.run}: ${agents.join(', ')}`);
      this.wake();
    };
    const batch: KnownBatch = {
      state,
      joining: prepare().catch((error: unknown) => {
        batch.refusal = errorMessage(error);
        this.onNote(`Declined run ${state.run}: ${batch.refusal}`);
      }),
    };
    this.batches.set(state.id, batch);
    return batch;
  }

  private leave(batch: KnownBatch, { last = false } = {}): void {
    const { state, joining } = batch;
    this.batches.delete(state.id);
    const leaving = joining
      .then(() => batch.worker?.leave())
      // This worker's last commands may have put keys back after the coordinator had cleared them.
      .then(() => unlessAborted(last ? state.clearIfGone() : state.removeWorker(this.id), this.parts.abandon))
      .catch(() => {})
      .finally(() => this.leaving.delete(leaving));
    this.leaving.add(leaving);
  }

  /** The run with the fewest trials here goes first, so that runs share the fleet. */
  private async fillSlots(signal: AbortSignal): Promise<void> {
    const all = [...this.batches.values()].flatMap(({ worker }) => worker ?? []);
    const mayHaveJobs = [...all];
    while (!signal.aborted && all.reduce((busy, worker) => busy + worker.busy, 0) < this.slots) {
      const [worker] = mayHaveJobs.sort((a, b) => a.busy - b.busy);
      if (!worker) return;
      if (!(await worker.takeJob(() => this.wake()))) mayHaveJobs.shift();
    }
  }
}
