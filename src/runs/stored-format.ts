import { z } from 'zod';
import { traceEventSchema, usageSchema } from '../agents/index.js';
import { formatField, RUN_FORMAT } from '../formats/index.js';

const format = formatField(RUN_FORMAT);

export const keySchema = z.object({
  case: z.string(),
  agent: z.string(),
  variant: z.string(),
  repeat: z.int(),
});

/** `run.json`. */
export const manifestSchema = z.object({
  format,
  track: z.string(),
  created_at: z.string(),
  /** The version of vulntrial that began the run. */
  created_by: z.string(),
  pins: z.record(z.string(), z.unknown()),
  /** Every trial that a command has asked of this folder. */
  planned: z.array(keySchema),
});
export type RunManifest = z.infer<typeof manifestSchema>;

const trialFields = {
  format,
  track: z.string(),
  id: z.string(),
  key: keySchema,
  started_at: z.string(),
  duration_ms: z.number(),
  usage: usageSchema,
  /** What earlier attempts at this trial cost before they failed or were stopped. */
  earlier_cost_usd: z.number(),
  /** The size of the trace file, by which a damaged one is noticed without reading it. */
  trace_bytes: z.number(),
};

/** `trials/ID.json`. */
export function trialSchema<Result>(result: z.ZodType<Result>): z.ZodType<StoredTrial<Result>> {
  return z.discriminatedUnion('status', [
    z.object({ ...trialFields, status: z.literal('scored'), result }),
    z.object({ ...trialFields, status: z.literal('error'), error: z.string() }),
  ]) as z.ZodType<StoredTrial<Result>>;
}

type TrialFields = z.infer<z.ZodObject<typeof trialFields>> & {
  /** Set on reading, never stored: the trace file is missing or has another size. */
  trace_lost?: true;
};
export type ScoredTrial<Result> = TrialFields & { status: 'scored'; result: Result };
export type FailedTrial = TrialFields & { status: 'error'; error: string };
export type StoredTrial<Result> = ScoredTrial<Result> | FailedTrial;

/** `traces/ID.json`. */
export const traceSchema = z.object({ format, events: z.array(traceEventSchema) });
