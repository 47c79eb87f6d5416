import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { SnapshotOptions } from '../cases/index.js';
import { InputError } from '../errors/index.js';
import { memoizer, removeTree } from '../host/index.js';
import type { SandboxChoice } from '../sandbox/index.js';
import { verdictOf } from './evidence/package.js';
import {
  type AuditRecord,
  appendAttempt,
  createRecord,
  openLaboratory,
  readRecord,
} from './evidence/record.js';
import { keptRecord, repeats } from './kept-attempts.js';
import { projectCacheDir } from './lab/build-cache.js';
import type { Measured, RunOptions } from './lab/measure-run.js';
import type { AttemptRequest, Laboratory } from './lab/recorder.js';
import { runAttempt, runFixedSide } from './lab/run-attempt.js';
import type { Attempt } from './model/attempt.js';
import type { BoundLabel } from './model/binding.js';
import type { Plan, Rationale } from './model/plan.js';
import type { Verdict } from './model/verdict.js';
import { bindFix } from './source/bind-fix.js';
import { checkPlan } from './source/check-plan.js';
import { functionNamed } from './source/compose-tree.js';
import { openTarget } from './source/open-target.js';
import type { AuditRequest } from './source/requests.js';

export interface SessionOptions {
  sandbox?: SandboxChoice;
  signal?: AbortSignal;
  notify?(message: string): void;
  /** Takes the controller's stage and the harness's step within it, as one line. */
  onStage?(text: string): void;
}

interface CreateOptions extends SessionOptions {
  source?: SnapshotOptions;
  /** The session lies two folders below a run's, and stores its source there. */
  inRun?: boolean;
  /** Where to build. The default is `work` in the session's folder. */
  workDir?: string;
}

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** The audit of one fix, which every controller works through. It lasts in its folder between processes. */
export class AuditSession {
  /** By function id. */
  readonly rationales = new Map<string, Rationale>();
  /** A controller sets this when its budget ends its work. A run with a larger one goes on from the attempts. */
  budgetMet = false;
  private stageName = '';
  private readonly overBudget = new AbortController();
  private readonly once = memoizer<Laboratory>();

  private constructor(
    readonly dir: string,
    readonly record: AuditRecord,
    private readonly options: CreateOptions,
    /** Attempts of an earlier process that the controller has not proposed again yet. */
    private readonly kept: Set<Attempt> = new Set(),
  ) {}

  /** Binds the request's labels to the functions of its fix, and starts a record in `dir`, or goes on with one. */
  static async create(dir: string, request: AuditRequest, options: CreateOptions): Promise<AuditSession> {
    const target = await openTarget(request, options.source);
    const { binding, sources } = await bindFix(target, request);
    const runnable = binding.labels.some(({ barrier }) => !barrier);
    const parent = runnable ? await target.fix.before.onDisk() : undefined;
    binding.missing_paths = [...new Set([...binding.missing_paths, ...(parent?.missing ?? [])])];
    const recordDir = join(dir, 'record');
    const earlier = await keptRecord(recordDir, binding);
    if (earlier) return new AuditSession(dir, earlier, options, new Set(earlier.attempts));
    await removeTree(recordDir);
    const record = await createRecord(recordDir, binding, sources, parent, options.inRun ?? false);
    return new AuditSession(dir, record, options);
  }

  static async load(dir: string, options: SessionOptions): Promise<AuditSession> {
    if (!existsSync(join(dir, 'record/binding.json'))) {
      throw new InputError(
        `${dir} is not an audit session. \`vulntrial audit open\` makes one and prints its folder.`,
      );
    }
    return new AuditSession(dir, await readRecord(join(dir, 'record')), options);
  }

  /** The labels on which an experiment can be run. */
  get measurable(): BoundLabel[] {
    return this.record.binding.labels.filter(({ barrier }) => !barrier);
  }

  lab(): Promise<Laboratory> {
    return this.once('lab', async () => {
      if (this.measurable.length === 0) throw new InputError('No label of this audit can be measured.');
      const files = this.measurable.map(({ file = '' }) => file);
      const notify = (step: string): void => {
        this.options.notify?.(step);
        this.options.onStage?.(this.stageName ? `${this.stageName} (${step})` : step);
      };
      const dir = this.options.workDir ?? join(this.dir, 'work');
      const lab = await openLaboratory(this.record, {
        ...this.options,
        signal: this.signal,
        notify,
        dir,
        files,
      });
      return { ...lab, cacheDir: projectCacheDir(this.record.binding) };
    });
  }

  /** Names what the controller does from now on, such as "searching for an input", for progress and the trace. */
  stage(name: string): void {
    this.stageName = name;
    this.options.notify?.(name);
    this.options.onStage?.(name);
  }

  /** Does a controller's work, and ends it once `seconds` have passed. The attempts that were complete by then stand. */
  async within(seconds: number | undefined, work: (deadline?: number) => Promise<void>): Promise<void> {
    if (seconds === undefined) return work();
    const timer = setTimeout(() => this.overBudget.abort(), Math.min(seconds * 1000, LONGEST_TIMER_MS));
    try {
      await work(performance.now() + seconds * 1000);
    } catch (error) {
      if (!this.overBudget.signal.aborted || this.options.signal?.aborted) throw error;
      this.budgetMet = true;
      this.options.notify?.(`the budget of ${seconds} s is spent`);
    } finally {
      clearTimeout(timer);
    }
  }

  /** Runs a plan and records what was measured. Throws InputError for a plan that is refused, which is no attempt. */
  async attempt(plan: Plan, origin: Attempt['driver'] = 'agent'): Promise<Attempt> {
    const request = await this.request(plan, origin);
    for (const attempt of this.kept) {
      if (!(await repeats(request, attempt, this.record.dir))) continue;
      this.kept.delete(attempt);
      this.options.notify?.(`attempt ${attempt.number}: kept from an earlier run`);
      return attempt;
    }
    const made = await runAttempt(await this.lab(), request);
    // A run that the interrupt ended measured nothing.
    this.signal.throwIfAborted();
    await appendAttempt(this.record, made);
    return made.attempt;
  }

  async runFixedSide(plan: Plan, options: RunOptions): Promise<Measured | undefined> {
    return runFixedSide(await this.lab(), await this.request(plan, 'upstream'), options);
  }

  argue(rationale: Rationale): void {
    const { id } = functionNamed(this.record.binding, rationale.function);
    this.rationales.set(id, { ...rationale, function: id });
  }

  /** The verdict that the attempts so far support. */
  verdict(label: BoundLabel): Verdict {
    return verdictOf(this.record, label, this.rationales.get(label.function_id ?? ''));
  }

  private get signal(): AbortSignal {
    return AbortSignal.any([this.overBudget.signal, ...(this.options.signal ? [this.options.signal] : [])]);
  }

  private async request(plan: Plan, origin: Attempt['driver']): Promise<AttemptRequest> {
    const tree = join((await this.lab()).bench.pristine, 'src');
    return { number: this.record.attempts.length + 1, origin, ...checkPlan(plan, this.record.binding, tree) };
  }
}
