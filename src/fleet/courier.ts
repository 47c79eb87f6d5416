import type { PlannedTrial, Track, TrialRunner } from '../runs/track.js';
import type { Post } from './store/parcel.js';

/** How a track's trials reach a machine that shares no disk with the coordinator. */
export interface Courier<Settings, Input, Result> {
  track: Track<Settings, Input, Result>;
  /** Trials of this track that a worker runs at once, unless its operator says otherwise. */
  defaultSlots?: number;
  /** On the coordinator. Whatever it gives goes through Redis, so it holds no secret. */
  dispatch(
    settings: Settings,
    post: Post,
  ): {
    settings: unknown;
    /** Sends the files that the trial needs, and resolves to plain JSON that names them. */
    pack(trial: PlannedTrial<Input>): Promise<unknown>;
  };
  /**
   * On a worker, which trusts neither the settings nor a trial's cargo with its keys or its files.
   * A throw declines the batch.
   */
  receive(batch: { settings: unknown; agents: string[] }, post: Post): Promise<TrialRunner<unknown, Result>>;
}

export type AnyCourier = Courier<unknown, unknown, unknown>;
