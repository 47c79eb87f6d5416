import { z } from 'zod';
import { noteSchema, OUTCOMES } from '../../formats/index.js';
import { type Attempt, formatSchema } from './attempt.js';
import type { BoundFunction, BoundLabel } from './binding.js';
import { type Rationale, rationaleSchema } from './plan.js';

/** The edition of the rules of `adjudicate`. A stored verdict that names none was reached by the first. */
export const RULES_EDITION = 3;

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

/** Something measured that speaks against a label. */
export const counterevidenceSchema = z.object({
  type: z.enum(['cleared-by-witness', 'inert-change', 'inverted-differential', 'old-guard-held']),
  attempt: z.int(),
  text: z.string(),
});
export type Counterevidence = z.infer<typeof counterevidenceSchema>;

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
