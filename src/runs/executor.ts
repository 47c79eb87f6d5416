import type { GateLimits } from '../agents/index.js';
import type { Attempt } from './attempt.js';
import type { PlannedTrial, Track } from './track.js';

/** The trials of a run that are still to do. */
export interface Batch<Settings, Input, Result> {
  track: Track<Settings, Input, Result>;
  settings: Settings;
  outDir: string;
  trials: PlannedTrial<Input>[];
  limits: GateLimits;
  /** What the run had cost before this batch. */
  spentUsd: number;
  /** Aborts when the run is to stop; trials under way are then cut short. */
  signal: AbortSignal;
  /** Aborts `signal`. */
  stop(reason: Error): void;
  onStart(trial: PlannedTrial<Input>): void;
  notify(trial: PlannedTrial<Input>, message: string): void;
  stage?(trial: PlannedTrial<Input>, name: string): void;
  /** Stores an attempt. Never rejects: a failure to store aborts `signal`. */
  take(trial: PlannedTrial<Input>, attempt: Attempt<Result>): Promise<void>;
}

/** Where trials run. Resolves when each has been taken, or the batch was aborted and has wound down. */
export type Executor = <Settings, Input, Result>(batch: Batch<Settings, Input, Result>) => Promise<void>;
