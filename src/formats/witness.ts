import { z } from 'zod';
import { EVIDENCE_FORMAT, formatField } from './format-numbers.js';

const treePath = z
  .string()
  .refine(
    (path) => path.split('/').every((part) => !['', '.', '..', '.git'].includes(part)),
    'is not a path inside the tree',
  );

const variableName = z.string().regex(/^[A-Za-z_]\w*$/);

/** The two revisions that were audited. */
export const revisionsSchema = z.object({
  /** Absent for commits. */
  source: z.enum(['release', 'zip']).optional(),
  /** A repository; `REGISTRY:NAME` for releases; the case's project for zips. */
  repo: z.string(),
  /** Each is a commit's id, a release's version or the digest of a zip's tree. */
  parent_sha: z.string(),
  fix_sha: z.string(),
});

/** `witness.json`: all that it takes to use a confirmed witness as a regression test. See docs/evidence.md. */
export const witnessSchema = z.object({
  format: formatField(EVIDENCE_FORMAT),
  ...revisionsSchema.shape,
  file: z.string(),
  function: z.string(),
  cve: z.string().nullable(),
  cwe: z.array(z.string()),
  route: z.enum(['full_project', 'extracted_function']),
  persists_after_fix: z.boolean(),
  oracle: z.string(),
  summary: z.string(),
  files: z.record(treePath, z.object({ base64: z.base64(), executable: z.boolean() })),
  test: z.string(),
  env: z.record(variableName, z.string()),
  setup: z.string().nullable(),
  build: z.string().nullable(),
  run: z.string(),
  control: z.string().nullable(),
  timeout_seconds: z.number(),
  memory_mb: z.int().nullable(),
  violation: z.object({
    output_matches: z.string().optional(),
    exit_code: z.union([z.int(), z.literal('nonzero')]).optional(),
  }),
  exit_codes: z.object({ vulnerable: z.int(), fixed: z.int() }),
});
export type Witness = z.infer<typeof witnessSchema>;

/** The part of a witness that a repair task needs. A file that lacks the rest can still become a task. */
export const witnessTestSchema = witnessSchema
  .omit({
    oracle: true,
    summary: true,
    timeout_seconds: true,
    memory_mb: true,
    violation: true,
    exit_codes: true,
  })
  .partial({ cve: true, cwe: true, env: true, setup: true, build: true, control: true });
export type WitnessTest = z.infer<typeof witnessTestSchema>;
