import { z } from 'zod';
import { normalizeCweId } from '../../cwe/index.js';
import { RUNNERS } from '../../ecosystems/index.js';
import { formatSchema } from '../results/result.js';

const text = z.string().trim().min(1);
const digest = text.optional();

const sourceSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('release'),
    registry: z.enum(['npm', 'pypi', 'go', 'cargo']),
    name: text,
    version: text,
    digest,
  }),
  z.object({ type: z.literal('git'), repo: text, revision: text, digest }),
  z.object({ type: z.literal('zip'), path: text, digest }),
]);

const cweSchema = z
  .union([z.array(z.union([z.string(), z.number()])), z.string(), z.number()])
  .nullish()
  .transform((given) => [given ?? []].flat().map((id) => normalizeCweId(String(id)) ?? String(id)));

/** `meta.json`. CVE-Bench's own fields come first; every field may be left out. */
export const taskMetaSchema = z.looseObject({
  cwe: cweSchema,
  repo: z
    .looseObject({ url: text.nullish(), vulnerable_sha: text.nullish(), fixed_sha: text.nullish() })
    .nullish(),

  format: formatSchema.optional(),
  /** The project's name, where the source does not tell it. */
  project: text.optional(),
  /** With this, `repo/` is there before `setup.sh` runs, and the fix and the hidden tests are derived. */
  source: z.strictObject({ vulnerable: sourceSchema, fixed: sourceSchema }).optional(),
  tests: z
    .strictObject({
      runner: z.enum(Object.keys(RUNNERS)).optional(),
      /** In place of a runner: see `TestRunner.command`. */
      command: text.optional(),
      args: z.array(z.string()).optional(),
      /** Why `args` run only a part of the project's suite. */
      narrowed: text.optional(),
      folder: text.optional(),
      variables: z.record(z.string().regex(/^[A-Za-z_]\w*$/), z.string()).optional(),
      build: text.optional(),
      options: z.array(z.string()).optional(),
      timeout_seconds: z.number().positive().max(86_400).optional(),
    })
    .default({}),
  /** In place of `run_tests.sh`: tests of the fixed revision or the task's own, each with why it belongs. */
  security_tests: z
    .array(z.strictObject({ id: text, file: text, why: text, written_by: z.literal('model').optional() }))
    .min(1)
    .optional(),
  /** Raised when the tests are changed so that old results no longer compare. Left out: 1. */
  tests_revision: z.int().positive().optional(),
  /** Regression tests that do not count, each with why. */
  left_out: z.record(z.string(), z.string()).default({}),
  fix_locations: z.array(z.strictObject({ file: text, functions: z.array(text) })).optional(),
  /** What set-up makes beside `repo/` that the project's own tests need. */
  keep: z.array(text).default([]),
  /** Programs of the host that the scripts need and do not name. */
  toolchains: z.array(z.string().regex(/^\w[\w.+-]*$/, 'give the name of a program on PATH')).default([]),
});
export type TaskMeta = z.infer<typeof taskMetaSchema>;
export type FixLocation = NonNullable<TaskMeta['fix_locations']>[number];
export type SecurityTest = NonNullable<TaskMeta['security_tests']>[number];
