import { z } from 'zod';

// Every stored document has a `format` number. Raising one needs a migration for what users have stored.

/** Run folders: the manifest, trials and traces. */
export const RUN_FORMAT = 1;
/** Repair tasks, built environments, baselines and gradings. */
export const REPAIR_FORMAT = 1;
/** Evidence packages, `witness.json` and `outcomes.jsonl`. */
export const EVIDENCE_FORMAT = 1;
/** Corrected releases of datasets. */
export const RELEASE_FORMAT = 1;
/** The keys of review samples. */
export const REVIEW_FORMAT = 1;
/** Evaluations of detectors. */
export const EVALUATION_FORMAT = 1;

export const LATER_FORMAT = 'this format is from a later vulntrial; upgrade to read it';

/** The `format` field of a document whose newest format is `current`. */
export function formatField<Format extends number>(current: Format): z.ZodLiteral<Format> {
  return z.literal(current, { error: LATER_FORMAT });
}
