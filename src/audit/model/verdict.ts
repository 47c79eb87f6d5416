import { z } from 'zod';
import type { Attempt } from './attempt.js';
import { formatSchema } from './attempt.js';
import { type BoundFunction, type BoundLabel, bodyMatchSchema } from './binding.js';
import { type Rationale, rationaleSchema } from './plan.js';

export const OUTCOMES = ['confirmed', 'label_correction', 'undecided', 'not_measured'] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** The edition of the rules of `adjudicate`. A stored verdict that names none was reached by the first. */
export const RULES_EDITION = 2;

/** All that a verdict rests on. */
export interface Evidence {
  label: BoundLabel;
  functions: BoundFunction[];
  /** How many attempts were made, whatever `attempts` holds. */
  attemptCount: number;
  attempts: Attempt[];
  rationale?: Rationale;
}

export const CHECK_NAMES = [
  'Measured execution',
  'Function execution',
  'Attack input',
  'Oracle relevance',
  'Search scope',
  'Source completeness',
  'Patch execution',
] as const;

export const checkSchema = z.object({
  number: z.int(),
  name: z.enum(CHECK_NAMES),
  passed: z.boolean(),
  detail: z.string(),
});
export type Check = z.infer<typeof checkSchema>;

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
  ]),
  text: z.string(),
});
export type Note = z.infer<typeof noteSchema>;

/** Something measured that speaks against a label. */
export const counterevidenceSchema = z.object({
  type: z.enum(['cleared-by-witness', 'inert-change', 'inverted-differential', 'old-guard-held']),
  attempt: z.int(),
  text: z.string(),
});
export type Counterevidence = z.infer<typeof counterevidenceSchema>;

/** What today's rules make of the evidence of a decision that earlier rules reached, when they reject it. */
export const rejectionSchema = z.object({ outcome: z.enum(OUTCOMES), missing: z.array(z.string()) });
export type Rejection = z.infer<typeof rejectionSchema>;

export const verdictSchema = z.object({
  outcome: z.enum(OUTCOMES),
  /** What a decision still needs. Empty for a decision. */
  missing: z.array(z.string()),
  rationale: z.string(),
  /** The attempt that decided, or that came closest. */
  attempt: z.int().nullable(),
  /** For a confirmation, the violation that was attributed. */
  signature: z.string().nullable(),
  /** Table 1, on that attempt. */
  checks: z.array(checkSchema),
  /** What spoke against the label. A correction has at least one. */
  against: z.array(counterevidenceSchema).default([]),
  notes: z.array(noteSchema),
});
export type Verdict = z.infer<typeof verdictSchema>;

/** `verdict.json`. */
export const storedVerdictSchema = verdictSchema.extend({
  format: formatSchema,
  rules: z.int().positive().optional(),
  agent: z.string(),
  /** The controller's case for a correction, accepted or not. */
  argued: rationaleSchema.nullable(),
});
export type StoredVerdict = z.infer<typeof storedVerdictSchema>;

/** A line of `outcomes.jsonl`. */
export const outcomeLineSchema = z.object({
  format: formatSchema,
  dataset: z.string(),
  instance: z.string(),
  repo: z.string(),
  project: z.string(),
  /** Full, unless the commit could not be found. */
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
