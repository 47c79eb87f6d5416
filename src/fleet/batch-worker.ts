import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { type Job, Worker } from 'bullmq';
import type { ModelGate } from '../agents/index.js';
import { errorMessage, SetupError } from '../errors/index.js';
import { packageVersion, parseJson, parseWith, removeTree } from '../host/index.js';
import { type Attempt, attemptTrial, failedAttempt } from '../runs/attempt.js';
import { defaultWorkers } from '../runs/local-executor.js';
import { trialId } from '../runs/run-folder.js';
import type { TrialKey, TrialRunner } from '../runs/track.js';
import { type BatchState, PREFIX } from './batch-state.js';
import { unlessAborted } from './connect.js';
import { createFleetGate } from './fleet-gate.js';
import { type Announcement, announcementSchema, jobSchema } from './messages.js';
import { discardReport, sendAttempt } from './reports.js';
import type { AnyShipping, ShippedSettings } from './shipping.js';
import { BlobStore } from './store/blob-store.js';
import type { Store } from './store/store.js';
import { admitAgents, type WorkerPolicy } from './worker-policy.js';

/** A trial during which this many workers have died is an error, and is not given to another. */
const MAX_DEATHS = 3;

export interface WorkerSetup {
  name: string;
  shippings: readonly AnyShipping[];
  policy: WorkerPolicy;
  store?: Store;
  /** Trials at once, over all runs. */
  slots?: number;
  /** Aborts when the worker no longer waits for Redis. */
  abandon: AbortSignal;
  onTrial?(key: TrialKey, attempt: Attempt<unknown>): void;
}

/** One worker's part in one batch. */
export class BatchWorker {
  private readonly stop = new AbortController();
  private readonly running = new Set<Promise<void>>();
  private readonly jobs: Worker;
  private readonly gate: ModelGate;
  private leaving = false;

  private constructor(
    private readonly state: BatchState,
    readonly announcement: Announcement,
    private readonly runner: TrialRunner<unknown, unknown>,
    private readonly store: Store,
    readonly slots: number,
    private readonly parts: WorkerSetup,
  ) {
    setMaxListeners(0, this.stop.signal);
    this.gate = createFleetGate(state, announcement);
    // Jobs are fetched by hand, so that one count of free slots serves all batches.
    this.jobs = new Worker(state.id, null, {
      connection: state.redis,
      prefix: PREFIX,
      lockDuration: announcement.lease_ms,
      stalledInterval: announcement.lease_ms / 4,
      maxStalledCount: MAX_DEATHS - 1,
    }).on('error', () => {});
    this.jobs.startStalledCheckTimer().catch(() => {});
  }

  /** Rejects with the reason why this worker cannot or may not do the batch. */
  static async join(state: BatchState, text: string, parts: WorkerSetup): Promise<BatchWorker> {
    const { version } = JSON.parse(text) as { version?: unknown };
    if (version !== packageVersion())
      throw new SetupError(`it has vulntrial ${packageVersion()}, and the run has ${version}.`);
    const announcement = parseJson(announcementSchema, text, 'the run');
    const shipping = parts.shippings.find(({ track }) => track.name === announcement.track);
    if (!shipping) throw new SetupError(`it does no ${announcement.track} trials.`);
    const store = announcement.store ? parts.store : state.store();
    if (!store) throw new SetupError('the run has a store. Start the worker with the same --store.');
    // Unlike `has`, `get` is told when S3 refuses the key itself.
    if (announcement.store && !(await store.get(state.probe)))
      throw new SetupError(
        `its store, ${store.name}, is not the run's, or does not let it read. Give both the same --store.`,
      );
    const runner = await openRunner(shipping, announcement, new BlobStore(store), parts.policy);
    const slots = parts.slots ?? shipping.defaultSlots ?? defaultWorkers();
    return new BatchWorker(state, announcement, runner, store, slots, parts);
  }

  get busy(): number {
    return this.running.size;
  }

  /** Starts the next trial, if there is one. `onDone` is called when its slot is free. */
  async takeJob(onDone: () => void): Promise<boolean> {
    if (this.stop.signal.aborted || this.busy >= this.slots) return false;
    const token = randomUUID();
    const job: Job | undefined = await this.jobs.getNextJob(token, { block: false });
    if (!job) return false;
    const work = this.work(job, token)
      // With its lock lost, the job is another worker's.
      .catch(() => {})
      .finally(() => {
        this.running.delete(work);
        onDone();
      });
    this.running.add(work);
    return true;
  }

  /** Trials under way are cut short and reported, so that what they cost stays on the bill. */
  cutShort(): void {
    this.stop.abort(new Error('the run stopped'));
  }

  /** Trials under way go back to the queue. */
  async leave(): Promise<void> {
    this.leaving = true;
    this.stop.abort(new Error('the worker left'));
    await Promise.all(this.running);
    await this.runner.close?.();
    await unlessAborted(this.jobs.close(true), this.parts.abandon).catch(() => {});
  }

  private async work(job: Job, token: string): Promise<void> {
    const { lease_ms: leaseMs } = this.announcement;
    const { abandon } = this.parts;
    const lost = new AbortController();
    const cut = (): void => lost.abort(this.stop.signal.reason);
    if (this.stop.signal.aborted) cut();
    this.stop.signal.addEventListener('abort', cut);
    let held = true;
    const renewal = setInterval(async () => {
      held &&= (await job.extendLock(token, leaseMs).catch(() => 1)) === 1;
      if (!held) lost.abort(new Error('the trial was handed to another worker'));
    }, leaseMs / 4);

    const attempt = await this.attempt(job, lost.signal);
    try {
      if (!held) return;
      if (this.leaving && attempt.outcome.status === 'error') {
        await unlessAborted(job.moveToWait(token), abandon);
        return;
      }
      await unlessAborted(this.report(job, token, attempt), abandon);
    } finally {
      clearInterval(renewal);
      this.stop.signal.removeEventListener('abort', cut);
      if (attempt.artifactsDir !== undefined) await removeTree(attempt.artifactsDir);
    }
  }

  private async attempt(job: Job, signal: AbortSignal): Promise<Attempt<unknown>> {
    try {
      if (job.deferredFailure) throw new Error(`${MAX_DEATHS} workers in turn fell silent during this trial`);
      const { key, payload } = parseWith(jobSchema, job.data, 'a job');
      // Only the announced agents were checked against what the operator allows.
      if (!this.announcement.agents.includes(key.agent))
        throw new Error(`${key.agent} is not an agent of this run`);
      const notify = (text?: string): void =>
        void this.state.pushNotice({ id: trialId(key), text }).catch(() => {});
      notify();
      const context = { signal, gate: this.gate, notify };
      const attempt = await attemptTrial(this.runner, { key, input: payload }, context);
      if (!signal.aborted) this.parts.onTrial?.(key, attempt);
      return attempt;
    } catch (error) {
      return failedAttempt(new Error(errorMessage(error)));
    }
  }

  private async report(job: Job, token: string, attempt: Attempt<unknown>): Promise<void> {
    const report = await sendAttempt(this.store, attempt);
    if (report.outcome.status === 'error')
      report.outcome = { ...report.outcome, error: `${report.outcome.error} (on ${this.parts.name})` };
    await job.moveToCompleted(report, token, false).catch(() => discardReport(this.store, report));
  }
}

/** Opens a track's runner behind the checks that every track needs: of the agents, and of each payload. */
async function openRunner(
  shipping: AnyShipping,
  { track, settings, agents }: Announcement,
  blobs: BlobStore,
  policy: WorkerPolicy,
): Promise<TrialRunner<unknown, unknown>> {
  const sent = settings as ShippedSettings;
  const model = await admitAgents(agents, sent.model ?? {}, policy);
  const runner = await shipping.open({ ...sent, agents, model }, blobs, policy);
  return {
    run: ({ key, input }, context) =>
      runner.run({ key, input: parseWith(shipping.payloadSchema, input, `the ${track} job`) }, context),
    close: runner.close,
  };
}
