import { z } from 'zod';
import { usageSchema } from '../agents/index.js';
import { keySchema } from '../runs/stored-format.js';
import { blobKeysSchema } from './store/blob-store.js';

export const QUEUE_FORMAT = 2;

/** What a coordinator tells the workers of a batch. It lapses unless it is renewed. */
export const announcementSchema = z.object({
  format: z.literal(QUEUE_FORMAT),
  /** The version of vulntrial. Results rest on prompts and weights, so only workers of the same version take part. */
  version: z.string(),
  track: z.string(),
  settings: z.unknown(),
  agents: z.array(z.string()),
  limits: z.object({
    maxCostUsd: z.number().optional(),
    concurrency: z.record(z.string(), z.int().positive()).optional(),
  }),
  /** How long a silent process keeps its trials and its places at a provider. */
  lease_ms: z.int().min(1000),
  /** Whether blobs go through a store of their own, or through Redis. */
  store: z.boolean(),
});
export type Announcement = z.infer<typeof announcementSchema>;

export const jobSchema = z.object({ key: keySchema, payload: z.unknown() });

/** A worker's attempt at a trial. */
export const reportSchema = z.object({
  outcome: z.discriminatedUnion('status', [
    z.object({ status: z.literal('scored'), result: z.unknown() }),
    z.object({ status: z.literal('error'), error: z.string(), stopsRun: z.boolean() }),
  ]),
  startedAt: z.string(),
  durationMs: z.number(),
  usage: usageSchema,
  trace: blobKeysSchema.optional(),
  artifacts: blobKeysSchema.optional(),
});
export type Report = z.infer<typeof reportSchema>;

/** A notice says that a trial has begun, or carries its text for the user. */
export const noticeSchema = z.object({ id: z.string(), text: z.string().optional() });
export type Notice = z.infer<typeof noticeSchema>;

/** A worker's answer to an announcement. */
export const presenceSchema = z.object({ name: z.string(), slots: z.int(), refusal: z.string().optional() });
export type Presence = z.infer<typeof presenceSchema>;
