import { setTimeout as sleep } from 'node:timers/promises';
import type { Queue } from 'bullmq';
import pLimit from 'p-limit';
import { whileUsingCache } from '../cases/index.js';
import { SetupError } from '../errors/index.js';
import { packageVersion } from '../host/index.js';
import { type Attempt, failedAttempt } from '../runs/attempt.js';
import type { Batch } from '../runs/executor.js';
import { trialId } from '../runs/run-folder.js';
import type { PlannedTrial } from '../runs/track.js';
import type { Board } from './board.js';
import type { Courier } from './courier.js';
import { type Announcement, QUEUE_FORMAT } from './messages.js';
import { discardReport, receiveAttempt } from './reports.js';
import { Roster } from './roster.js';
import { Post } from './store/parcel.js';
import type { Store } from './store/store.js';

const POLL_MS = 40;
const BEAT_MS = 200;
const AT_ONCE = 8;

export interface Coordination<Settings, Input, Result> {
  board: Board;
  /** Left out, parcels go through Redis. */
  store?: Store;
  courier: Courier<Settings, Input, Result>;
  leaseMs: number;
  onNote(message: string): void;
}

/**
 * Keeps a few jobs ahead of the workers and takes their reports. It alone writes to the run folder,
 * and takes each trial once, however often the fleet has run it.
 */
export class Coordinator<Settings, Input, Result> {
  /** When Redis last answered. */
  lastContact = performance.now();
  private readonly queue: Queue;
  private readonly store: Store;
  private readonly roster: Roster;
  private readonly ended = new AbortController();
  private readonly started = new Set<string>();
  /** Given to the fleet and not yet taken back. */
  private readonly out = new Map<string, PlannedTrial<Input>>();
  /** Those of `out` that are still on their way to Redis. */
  private readonly adding = new Set<string>();
  private readonly taking = new Set<Promise<void>>();
  /** Trials that Redis has lost, which go before the next of the plan. */
  private readonly again: PlannedTrial<Input>[] = [];
  private readonly planned: Iterator<PlannedTrial<Input>, undefined>;
  private remaining: number;
  private spend: Record<string, string>;
  private sender: ReturnType<Courier<Settings, Input, Result>['dispatch']>;

  constructor(
    private readonly batch: Batch<Settings, Input, Result>,
    private readonly parts: Coordination<Settings, Input, Result>,
  ) {
    this.store = parts.store ?? parts.board.parcels();
    this.sender = parts.courier.dispatch(batch.settings, new Post(this.store));
    this.queue = parts.board.openQueue();
    this.roster = new Roster(parts.leaseMs, parts.onNote);
    this.planned = batch.trials.values();
    this.remaining = batch.trials.length;
    this.spend = { earlier: String(batch.spentUsd) };
  }

  async run(): Promise<void> {
    await this.announce();
    const feeders = Array.from({ length: 2 }, () => this.repeat(POLL_MS, () => this.feed()));
    await Promise.race([this.repeat(BEAT_MS, () => this.beat()), ...feeders, this.collectAll()]);
  }

  /** After this, nothing more is written to the run folder. */
  async end(): Promise<void> {
    this.ended.abort();
    await Promise.all(this.taking);
    this.queue.close().catch(() => {});
  }

  /** A step that resolves to true has more to do at once. */
  private async repeat(pauseMs: number, step: () => Promise<boolean | undefined>): Promise<void> {
    while (!this.ended.signal.aborted) if (!(await step())) await sleep(pauseMs);
  }

  private async announce(): Promise<void> {
    const { track, trials, limits } = this.batch;
    const { board, leaseMs, store } = this.parts;
    const announcement: Announcement = {
      format: QUEUE_FORMAT,
      version: packageVersion(),
      track: track.name,
      settings: this.sender.settings,
      agents: [...new Set(trials.map(({ key }) => key.agent))],
      limits,
      lease_ms: leaseMs,
      store: store !== undefined,
    };
    await board.announce(JSON.stringify(announcement), leaseMs, this.spend);
  }

  private async beat(): Promise<undefined> {
    const { board, leaseMs, courier } = this.parts;
    if (!(await board.renew(leaseMs, this.spend)) && !this.ended.signal.aborted) {
      // Parcels in Redis may be gone too, so the waiting jobs are made anew.
      this.sender = courier.dispatch(this.batch.settings, new Post(this.store));
      await this.queue.drain();
      await this.announce();
    }
    for (const [spender, usd] of Object.entries(await board.spend()))
      if (Number(usd) >= Number(this.spend[spender] ?? 0)) this.spend[spender] = usd;
    this.roster.update(await board.attendance());
    this.lastContact = performance.now();
    if (this.roster.refusal !== undefined) this.batch.stop(new SetupError(this.roster.refusal));
  }

  private async feed(): Promise<boolean> {
    if (this.batch.signal.aborted || this.out.size >= 2 * this.roster.slots + AT_ONCE) return false;
    const trial = this.again.shift() ?? this.planned.next().value;
    if (trial === undefined) return false;
    const { sender } = this;
    let cargo: unknown;
    try {
      cargo = await whileUsingCache(() => sender.pack(trial));
    } catch (error) {
      await this.take(trial, failedAttempt(error));
      return true;
    }
    if (this.batch.signal.aborted || this.ended.signal.aborted) return false;
    if (sender !== this.sender) {
      this.again.push(trial);
      return true;
    }
    const id = trialId(trial.key);
    this.out.set(id, trial);
    this.adding.add(id);
    await this.queue.add('trial', { key: trial.key, cargo }, { jobId: `t-${id}` });
    this.adding.delete(id);
    return true;
  }

  private async collectAll(): Promise<void> {
    const { board } = this.parts;
    let lastAudit = performance.now();
    while (this.remaining > 0 && !this.ended.signal.aborted) {
      const stopping = this.batch.signal.aborted;
      if (stopping) await board.askToStop();
      const idle = stopping && (await this.queue.getActiveCount()) === 0;
      if ((await this.collect()) > 0) continue;
      if (idle) return;
      if (performance.now() - lastAudit > 5 * BEAT_MS) {
        await this.findLost();
        lastAudit = performance.now();
      }
      await sleep(POLL_MS);
    }
  }

  private async collect(): Promise<number> {
    const jobs = await this.queue.getJobs(['completed', 'failed'], 0, 63, true);
    for (const { id, text } of await this.parts.board.takeNotices()) {
      const trial = this.out.get(id);
      if (trial) this.begin(trial);
      if (trial && text !== undefined) this.batch.notify(trial, text);
    }
    await pLimit(AT_ONCE).map(jobs, async (job) => {
      const id = job.id?.slice('t-'.length) ?? '';
      const trial = this.out.get(id);
      if (trial) {
        const attempt = job.failedReason
          ? failedAttempt<Result>(new Error(job.failedReason))
          : await receiveAttempt(this.store, job.returnvalue, this.batch.track.resultSchema);
        this.out.delete(id);
        await this.take(trial, attempt);
      }
      await discardReport(this.store, job.returnvalue);
      await job.remove();
    });
    return jobs.length;
  }

  /** A job stays in Redis until it is taken, so one that is not there was lost in a restart. */
  private async findLost(): Promise<void> {
    const sent = [...this.out].filter(([id]) => !this.adding.has(id));
    const present = await Promise.all(
      sent.map(([id]) => this.parts.board.redis.exists(this.queue.toKey(`t-${id}`))),
    );
    for (const [id, trial] of sent.filter((_entry, index) => !present[index])) {
      this.out.delete(id);
      this.again.push(trial);
    }
  }

  private begin(trial: PlannedTrial<Input>): void {
    const id = trialId(trial.key);
    if (!this.started.has(id)) this.batch.onStart(trial);
    this.started.add(id);
  }

  private async take(trial: PlannedTrial<Input>, attempt: Attempt<Result>): Promise<void> {
    if (this.ended.signal.aborted) return;
    this.begin(trial);
    const taking = this.batch.take(trial, attempt);
    this.taking.add(taking);
    await taking;
    this.taking.delete(taking);
    this.started.delete(trialId(trial.key));
    this.remaining -= 1;
  }
}
