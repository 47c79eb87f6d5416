import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { hostname } from 'node:os';
import type { Redis } from 'ioredis';
import { errorMessage } from '../errors/index.js';
import { removeAbandonedTempDirs } from '../host/index.js';
import { defaultWorkers } from '../runs/local-executor.js';
import { Board } from './board.js';
import { connect, unlessAborted } from './connect.js';
import { Shift, type ShiftParts } from './shift.js';
import { openStore } from './store/store.js';

const POLL_MS = 200;
const WIND_DOWN_MS = 5000;

export interface WorkerOptions extends Pick<ShiftParts, 'couriers' | 'slots' | 'onTrial'> {
  queue: string;
  store?: string;
  /** Ends the worker. Its trials go back to the queue. */
  signal: AbortSignal;
  onNote?(message: string): void;
}

/** A batch that this worker has seen: it is getting ready, takes part, or has declined. */
interface Engagement {
  board: Board;
  joining: Promise<void>;
  shift?: Shift;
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
  private readonly engagements = new Map<string, Engagement>();
  private readonly leaving = new Set<Promise<void>>();
  private beats = 0;
  private wake = (): void => {};

  constructor(
    private readonly redis: Redis,
    private readonly parts: ShiftParts,
    private readonly slots: number,
    private readonly onNote: (message: string) => void,
  ) {}

  async serve(signal: AbortSignal): Promise<void> {
    let lookedAt = Number.NEGATIVE_INFINITY;
    let complaint: string | undefined;
    while (!signal.aborted) {
      let timer: NodeJS.Timeout | undefined;
      const woken = new Promise<void>((resolve) => {
        this.wake = resolve;
        timer = setTimeout(resolve, this.engagements.size > 0 ? POLL_MS / 4 : POLL_MS);
      });
      try {
        if (performance.now() - lookedAt > POLL_MS / 2) {
          await this.look(signal);
          lookedAt = performance.now();
        }
        await this.fillSlots(signal);
        complaint = undefined;
      } catch (error) {
        // Redis refuses commands while it is full or a replica, and both pass.
        if (!signal.aborted && complaint !== errorMessage(error))
          this.onNote(`The queue refuses: ${errorMessage(error)}`);
        complaint = errorMessage(error);
      }
      await woken;
      clearTimeout(timer);
    }
  }

  async leaveAll(): Promise<void> {
    for (const engagement of this.engagements.values()) this.leave(engagement);
    await Promise.all(this.leaving);
  }

  private async look(signal: AbortSignal): Promise<void> {
    const boards = new Map((await Board.list(this.redis)).map((board) => [board.id, board]));
    for (const [id, { board }] of this.engagements) boards.set(id, board);
    for (const board of boards.values()) {
      const state = await board.state();
      const known = this.engagements.get(board.id);
      if (signal.aborted) return;
      if (state === 'gone') {
        if (known) this.leave(known, { last: true });
        else if (this.leaving.size === 0) await board.clearIfGone();
        continue;
      }
      const { shift, refusal } = known ?? this.engage(board);
      if (state === 'stopping') shift?.cutShort();
      const presence = { name: this.parts.name, slots: shift?.slots ?? 0, refusal };
      await board.attend(this.id, presence, ++this.beats);
    }
  }

  private engage(board: Board): Engagement {
    const join = async (): Promise<void> => {
      await removeAbandonedTempDirs();
      const text = await unlessAborted(board.announcement(), this.parts.abandon);
      if (text === null) throw new Error('the run has ended.');
      engagement.shift = await Shift.join(board, text, this.parts);
      const { track, agents } = engagement.shift.announcement;
      this.onNote(`Joined ${track} run ${board.run}: ${agents.join(', ')}`);
      this.wake();
    };
    const engagement: Engagement = {
      board,
      joining: join().catch((error: unknown) => {
        engagement.refusal = errorMessage(error);
        this.onNote(`Declined run ${board.run}: ${engagement.refusal}`);
      }),
    };
    this.engagements.set(board.id, engagement);
    return engagement;
  }

  private leave(engagement: Engagement, { last = false } = {}): void {
    const { board, joining } = engagement;
    this.engagements.delete(board.id);
    const leaving = joining
      .then(() => engagement.shift?.leave())
      // This worker's last words may have put keys back after the coordinator had cleared them.
      .then(() => unlessAborted(last ? board.clearIfGone() : board.leave(this.id), this.parts.abandon))
      .catch(() => {})
      .finally(() => this.leaving.delete(leaving));
    this.leaving.add(leaving);
  }

  /** The run with the fewest trials here goes first, so that runs share the fleet. */
  private async fillSlots(signal: AbortSignal): Promise<void> {
    const all = [...this.engagements.values()].flatMap(({ shift }) => shift ?? []);
    const hopeful = [...all];
    while (!signal.aborted && all.reduce((busy, shift) => busy + shift.busy, 0) < this.slots) {
      const [shift] = hopeful.sort((a, b) => a.busy - b.busy);
      if (!shift) return;
      if (!(await shift.takeJob(() => this.wake()))) hopeful.shift();
    }
  }
}
