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
import type { BatchState } from './batch-state.js';
import { LiveWorkers } from './live-workers.js';
import { type Announcement, QUEUE_FORMAT } from './messages.js';
import { discardReport, receiveAttempt } from './reports.js';
import type { AnyShipping, ShippedSettings } from './shipping.js';
import { BlobStore } from './store/blob-store.js';
import type { Store } from './store/store.js';
import { withoutSecrets } from './worker-policy.js';

const POLL_MS = 40;
const BEAT_MS = 200;
const AT_ONCE = 8;

export interface Coordination {
  state: BatchState;
  /** Without a store, blobs go through Redis. */
  store?: Store;
  shipping: AnyShipping;
  leaseMs: number;
  onNote(message: string): void;
}

/**
 * Keeps a few jobs ahead of the workers and takes their reports. It alone writes to the run folder,
 * and takes each trial once, however often the fleet has run it.
 */
export class Coordinator<Settings extends ShippedSettings, Input, Result> {
  /** When Redis last answered. */
  lastContact = performance.now();
  private readonly queue: Queue;
  private readonly store: Store;
  private readonly workers: LiveWorkers;
  private readonly ended = new AbortController();
  private readonly started = new Set<string>();
  /** Trials that were given to the fleet and have no report yet. */
  private readonly sent = new Map<string, PlannedTrial<Input>>();
  /** Those of `sent` that are still on their way to Redis. */
  private readonly adding = new Set<string>();
  private readonly taking = new Set<Promise<void>>();
  /** Trials that Redis has lost, which go before the next of the plan. */
  private readonly lost: PlannedTrial<Input>[] = [];
  private readonly planned: Iterator<PlannedTrial<Input>, undefined>;
  private remaining: number;
  private spend: Record<string, string>;
  private readonly announcement: Announcement;
  private pack: (trial: PlannedTrial<Input>) => Promise<unknown>;

  constructor(
    private readonly batch: Batch<Settings, Input, Result>,
    private readonly parts: Coordination,
  ) {
    this.store = parts.store ?? parts.state.store();
    const model = withoutSecrets(batch.settings.model ?? {});
    this.announcement = {
      format: QUEUE_FORMAT,
      version: packageVersion(),
      track: batch.track.name,
      settings: parts.shipping.settingsToSend({ ...batch.settings, model }),
      agents: [...new Set(batch.trials.map(({ key }) => key.agent))],
      limits: batch.limits,
      lease_ms: parts.leaseMs,
      store: parts.store !== undefined,
    };
    this.pack = parts.shipping.packer(batch.settings, new BlobStore(this.store));
    this.queue = parts.state.openQueue();
    this.workers = new LiveWorkers(parts.leaseMs, parts.onNote);
    this.planned = batch.trials.values();
    this.remaining = batch.trials.length;
    this.spend = { earlier: String(batch.spentUsd) };
  }

  async run(): Promise<void> {
    await this.parts.state.announce(this.announcement, this.spend);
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

  private async beat(): Promise<undefined> {
    const { state, leaseMs, shipping } = this.parts;
    if (!(await state.renew(leaseMs, this.spend)) && !this.ended.signal.aborted) {
      // Blobs in Redis may be gone too, so the waiting jobs are made anew.
      this.pack = shipping.packer(this.batch.settings, new BlobStore(this.store));
      await this.queue.drain();
      await state.announce(this.announcement, this.spend);
    }
    for (const [spender, usd] of Object.entries(await state.spend()))
      if (Number(usd) >= Number(this.spend[spender] ?? 0)) this.spend[spender] = usd;
    this.workers.update(await state.workers());
    this.lastContact = performance.now();
    if (this.workers.refusal !== undefined) this.batch.stop(new SetupError(this.workers.refusal));
  }

  private async feed(): Promise<boolean> {
    if (this.batch.signal.aborted || this.sent.size >= 2 * this.workers.slots + AT_ONCE) return false;
    const trial = this.lost.shift() ?? this.planned.next().value;
    if (trial === undefined) return false;
    const { pack } = this;
    let payload: unknown;
    try {
      payload = await whileUsingCache(() => pack(trial));
    } catch (error) {
      await this.take(trial, failedAttempt(error));
      return true;
    }
    if (this.batch.signal.aborted || this.ended.signal.aborted) return false;
    if (pack !== this.pack) {
      this.lost.push(trial);
      return true;
    }
    const id = trialId(trial.key);
    this.sent.set(id, trial);
    this.adding.add(id);
    await this.queue.add('trial', { key: trial.key, payload }, { jobId: `t-${id}` });
    this.adding.delete(id);
    return true;
  }

  private async collectAll(): Promise<void> {
    const { state } = this.parts;
    let lastSearch = performance.now();
    while (this.remaining > 0 && !this.ended.signal.aborted) {
      const stopping = this.batch.signal.aborted;
      if (stopping) await state.askToStop();
      const idle = stopping && (await this.queue.getActiveCount()) === 0;
      if ((await this.collect()) > 0) continue;
      if (idle) return;
      if (performance.now() - lastSearch > 5 * BEAT_MS) {
        await this.findLost();
        lastSearch = performance.now();
      }
      await sleep(POLL_MS);
    }
  }

  private async collect(): Promise<number> {
    const jobs = await this.queue.getJobs(['completed', 'failed'], 0, 63, true);
    for (const { id, text } of await this.parts.state.takeNotices()) {
      const trial = this.sent.get(id);
      if (trial) this.begin(trial);
      if (trial && text !== undefined) this.batch.notify(trial, text);
    }
    await pLimit(AT_ONCE).map(jobs, async (job) => {
      const id = job.id?.slice('t-'.length) ?? '';
      const trial = this.sent.get(id);
      if (trial) {
        const attempt = job.failedReason
          ? failedAttempt<Result>(new Error(job.failedReason))
          : await receiveAttempt(this.store, job.returnvalue, this.batch.track.resultSchema);
        this.sent.delete(id);
        await this.take(trial, attempt);
      }
      await discardReport(this.store, job.returnvalue);
      await job.remove();
    });
    return jobs.length;
  }

  /** A job stays in Redis until it is taken, so one that is not there was lost in a restart. */
  private async findLost(): Promise<void> {
    const queued = [...this.sent].filter(([id]) => !this.adding.has(id));
    const present = await Promise.all(
      queued.map(([id]) => this.parts.state.redis.exists(this.queue.toKey(`t-${id}`))),
    );
    for (const [id, trial] of queued.filter((_entry, index) => !present[index])) {
      this.sent.delete(id);
      this.lost.push(trial);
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
