import type { z } from 'zod';
import type { ModelSettings } from '../agents/index.js';
import type { PlannedTrial, Track, TrialRunner } from '../runs/track.js';
import type { BlobStore } from './store/blob-store.js';
import type { WorkerPolicy } from './worker-policy.js';

/** As a method, `pack` lets one list hold the shippings of tracks whose inputs differ. */
interface Packer<Input, Payload> {
  pack(trial: PlannedTrial<Input>): Promise<Payload>;
}

export interface ShippedSettings {
  /** The fleet keeps credentials out of these settings, and checks their addresses on the worker. */
  model?: ModelSettings;
}

/**
 * How a track's trials reach a machine that shares no disk with the coordinator.
 * A payload is one trial as plain JSON, which names its files in the blob store.
 * Settings and payloads go through Redis, so they must hold no secret.
 */
export interface Shipping<Settings extends ShippedSettings, Input, Result, Payload> {
  track: Track<Settings, Input, Result>;
  payloadSchema: z.ZodType<Payload>;
  /** Trials of this track that a worker runs at once, unless its operator says otherwise. */
  defaultSlots?: number;
  /** Removes from the settings what only the coordinator can use, such as its mirrors. */
  settingsToSend(settings: Settings): Settings;
  /** Runs on the coordinator. The returned function stores a trial's files and resolves to its payload. */
  packer(settings: Settings, blobs: BlobStore): Packer<Input, Payload>['pack'];
  /**
   * Runs on a worker, which must not open a path or URL that the settings or a payload name.
   * The agents have been checked against the policy. A throw declines the batch.
   */
  open(
    settings: Settings & { agents: string[]; model: ModelSettings },
    blobs: BlobStore,
    policy: WorkerPolicy,
  ): Promise<TrialRunner<Payload, Result>>;
}

export type AnyShipping = Shipping<ShippedSettings, unknown, unknown, unknown>;
