import type { z } from 'zod';
import type { EpisodeContext } from '../agents/index.js';

/** What makes a trial one of a kind within its run. */
export interface TrialKey {
  case: string;
  agent: string;
  /** The track's own axis: a phase, a prompt type. */
  variant: string;
  /** From 1. */
  repeat: number;
}

export interface PlannedTrial<Input> {
  key: TrialKey;
  /** Plain JSON: it may travel to another machine. */
  input: Input;
}

export interface TrialContext extends EpisodeContext {
  /** An empty folder, made on the first call. What the trial leaves there is stored with it. */
  artifactsDir(): Promise<string>;
  /** Names what the trial is doing now, for the progress line. A worker has none. */
  stage?(name: string): void;
  /** The run's folder, where the trial runs on the machine that has it. */
  outDir?: string;
}

export interface TrialRunner<Input, Result> {
  /** A throw leaves the trial unscored, to be retried. StopRunError and SetupError also stop the run. */
  run(trial: PlannedTrial<Input>, context: TrialContext): Promise<Result>;
  /** Does ahead of time what `run` will need, while another trial waits for its agent. `run` reports any failure. */
  prefetch?(trial: PlannedTrial<Input>, context: Pick<TrialContext, 'notify'>): Promise<unknown>;
  close?(): Promise<void>;
}

/** All that the engine knows of a track. */
export interface Track<Settings, Input, Result> {
  name: string;
  resultSchema: z.ZodType<Result>;
  /** Called once where the trials run: in this process or on a worker. Keys are read here, never from settings. */
  open(settings: Settings): Promise<TrialRunner<Input, Result>>;
}

export interface RunPlan<Settings, Input> {
  /** Plain JSON, given to `Track.open`. */
  settings: Settings;
  /**
   * What a result depends on, by name, such as `protocol` or `agent openai:gpt-5`. The run folder
   * records these. Resuming may add a name, and is refused when one has changed under a scored trial.
   * A name such as `agent X` or `case X` concerns only the trials of that agent or case.
   */
  pins: Record<string, unknown>;
  trials: PlannedTrial<Input>[];
}
