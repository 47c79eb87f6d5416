import { z } from 'zod';
import { EVIDENCE_FORMAT, formatField } from './format-numbers.js';

export const OUTCOMES_FILE = 'outcomes.jsonl';

/** What an audit says of one label, from the strongest evidence to the weakest. */
export const OUTCOMES = ['confirmed', 'label_correction', 'undecided', 'not_measured'] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** How a dataset's copy of a function compares with the function in the vulnerable revision. */
export const bodyMatchSchema = z.enum(['identical', 'cosmetic', 'truncated', 'different']);
export type BodyMatch = z.infer<typeof bodyMatchSchema>;

export const noteSchema = z.object({
  type: z.enum([
    'cwe-mismatch',
    'persists-after-fix',
    'joint-fix',
    'injected-failure',
    'inverted-differential',
    'equal-builds',
    'source-discrepancy',
    'speaks-for-label',
    'generated-code',
    'tests-differ',
    'stated-property',
  ]),
  text: z.string(),
});
export type Note = z.infer<typeof noteSchema>;

/** What today's rules make of the evidence of a decision that earlier rules reached, when they reject it. */
export const rejectionSchema = z.object({ outcome: z.enum(OUTCOMES), missing: z.array(z.string()) });
export type Rejection = z.infer<typeof rejectionSchema>;

/** A line of `outcomes.jsonl`. */
export const outcomeLineSchema = z.object({
  format: formatField(EVIDENCE_FORMAT),
  dataset: z.string(),
  instance: z.string(),
  repo: z.string(),
  project: z.string(),
  /** The commit's full id, unless it could not be found. For a release its version; for a zip, its tree's digest. */
  fix_sha: z.string(),
  /** Null when the label could not be bound and did not say. */
  file: z.string().nullable(),
  function: z.string().nullable(),
  outcome: z.enum(OUTCOMES),
  body_match: bodyMatchSchema.nullable(),
  missing: z.array(z.string()),
  rationale: z.string(),
  notes: z.array(noteSchema),
  agent: z.string(),
  /** The package, relative to `outcomes.jsonl`. Null when there was no source to bind. */
  evidence: z.string().nullable(),
  /** The edition of the rules that gave the outcome. */
  rules: z.int().positive().optional(),
  today: rejectionSchema.optional(),
});
export type OutcomeLine = z.infer<typeof outcomeLineSchema>;
