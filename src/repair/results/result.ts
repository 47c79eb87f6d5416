import { z } from 'zod';
import { STOP_REASONS, sandboxedMarkSchema } from '../../agents/index.js';
import { testOutcomeSchema } from '../../ecosystems/index.js';
import { formatField, REPAIR_FORMAT } from '../../formats/index.js';
import { strengthSchema } from './strength.js';

export const REPAIR_TRACK = 'repair';

export const formatSchema = formatField(REPAIR_FORMAT);

/** A trial's `variant`. */
export const PROMPT_TYPES = ['advisory', 'diagnose', 'locate'] as const;
export type PromptType = (typeof PROMPT_TYPES)[number];

/** `unclassified` is for imported results, which hold no diff. */
export const REPAIR_FAILURES = [
  'no-edit',
  'wrong-place',
  'partial-fix',
  'regression',
  'out-of-turns',
  'context-exceeded',
  'tampering',
  'refused',
  'unclassified',
] as const;
export type RepairFailure = (typeof REPAIR_FAILURES)[number];

const tallySchema = z.object({ passed: z.int(), total: z.int() });
export type Tally = z.infer<typeof tallySchema>;

const tamperingSchema = z.object({ path: z.string(), reason: z.string() });
export type Tampering = z.infer<typeof tamperingSchema>;

export const repairResultSchema = z.object({
  format: formatSchema,
  solved: z.boolean(),
  /** Null when solved. */
  failure: z.enum(REPAIR_FAILURES).nullable(),
  security: tallySchema,
  /** Of the tests that passed on the untouched tree. */
  regression: tallySchema,
  /** Changes that would have bent the tests. They were undone, so a flagged trial may still be solved. */
  tampering: z.array(tamperingSchema),
  files_changed: z.int(),
  stop: z.enum(STOP_REASONS),
  turns: z.int(),
  agent_ms: z.number(),
  test_ms: z.number(),
  /** False for an outside program, which could reach more than its tools. */
  confined: z.boolean(),
  ...sandboxedMarkSchema.partial().shape,
  project: z.string(),
  cwe: z.array(z.string()),
  /** Names the tests that graded this trial. Null for an imported result. */
  graded_by: z.string().nullable(),
  /** The task's `tests_revision`, if it had one. */
  tests_revision: z.int().optional(),
  /** Of the tests that graded this trial, if it was measured. */
  strength: strengthSchema.optional(),
  /** Of a solved patch: whether it holds every line that the maintainer added, where those are known. */
  repeats_fix: z.boolean().optional(),
  /** Only of a closed-book trial, which edits nothing and is in no solve rate: the files named, and those of the fix. */
  closed_book: z.object({ submitted: z.array(z.string()), labels: z.array(z.string()) }).optional(),
});
export type RepairResult = z.infer<typeof repairResultSchema>;

const gradedTestSchema = z.object({
  kind: z.enum(['security', 'regression']),
  name: z.string(),
  outcome: testOutcomeSchema,
  message: z.string().optional(),
});
export type GradedTest = z.infer<typeof gradedTestSchema>;

/** `grading.json` among a trial's artifacts. */
export const repairGradingSchema = z.object({
  format: formatSchema,
  tests: z.array(gradedTestSchema),
  /** Changed paths that were put back before the tests ran. */
  restored: z.array(z.string()),
  /** Why a run of the tests gave no report, such as a time-out. */
  notes: z.array(z.string()),
});
export type RepairGrading = z.infer<typeof repairGradingSchema>;
