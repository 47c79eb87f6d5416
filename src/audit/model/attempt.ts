import { z } from 'zod';
import { EVIDENCE_FORMAT, formatField } from '../../formats/index.js';
import { SIDES } from './binding.js';
import { planSchema, treePathSchema } from './plan.js';

export const formatSchema = formatField(EVIDENCE_FORMAT);

export const frameSchema = z.object({
  symbol: z.string(),
  /** Relative to the tree. Frames of the C library and the sanitizers are left out. */
  file: z.string(),
  line: z.int(),
  /** The bound function whose lines hold it. Names repeat, so this goes by file and line. */
  function_id: z.string().nullable(),
  driver: z.boolean(),
  /** Whether either revision has the file. Absent in packages that were judged by rules 1. */
  shipped: z.boolean().optional(),
});
export type Frame = z.infer<typeof frameSchema>;

/** One thing that an oracle saw. */
export const findingSchema = z.object({
  /** `runtime` is a panic or an uncaught exception. Go's race detector is `tsan`. */
  oracle: z.enum([
    'asan',
    'ubsan',
    'lsan',
    'msan',
    'tsan',
    'valgrind',
    'runtime',
    'hang',
    'resource',
    'assertion',
  ]),
  kind: z.string(),
  summary: z.string(),
  /** Innermost first. Empty for a hang, resource growth and an assertion. */
  frames: z.array(frameSchema),
  /** Whether the stack enters the project through its own `main` or a function that a header declares. */
  public_entry: z.boolean(),
});
export type Finding = z.infer<typeof findingSchema>;

/** What ran of one function. Line numbers are those of the upstream revision named by `version`. */
export const coverageSchema = z.object({
  version: z.enum(SIDES),
  calls: z.number(),
  /** A line that is absent compiles to nothing. */
  lines: z.record(z.string(), z.number()),
  branches: z.array(z.object({ line: z.int(), true: z.number(), false: z.number() })),
});
export type Coverage = z.infer<typeof coverageSchema>;

export const runSchema = z.object({
  variant: z.string(),
  input: z.enum(['attack', 'control', 'search']),
  exit_code: z.int(),
  limit: z.enum(['time', 'output', 'memory', 'processes', 'writes']).nullable(),
  duration_ms: z.number(),
  /** The path of stdout, stderr and the oracle's reports in the package. */
  log: treePathSchema,
  log_complete: z.boolean(),
  stdout_sha256: z.string(),
  /** Whether the plan's injector said that it fired. */
  injected: z.boolean(),
  findings: z.array(findingSchema),
  /** By function id; a function that no program held is absent. Null on a repeat, which is not traced. */
  coverage: z.record(z.string(), coverageSchema).nullable(),
  /** SHA-256 of each instrumented program and library. */
  binaries: z.record(z.string(), z.string()),
  /** The machine's shared libraries that they load. None of these is instrumented. */
  system_libraries: z.array(z.string()).optional(),
});
export type Run = z.infer<typeof runSchema>;

const buildFailureSchema = z.object({
  /** The first real error, and its line in the build's log. */
  error: z.string(),
  line: z.int(),
  /** How many object files the build had made. */
  objects: z.int(),
});
export type BuildFailure = z.infer<typeof buildFailureSchema>;

/** A tree that was built: a side, or a hybrid of the two. */
export const variantSchema = z.object({
  name: z.string(),
  /** What differs from the parent commit's tree: each path's file in the package, or null to delete it. */
  files: z.record(z.string(), treePathSchema.nullable()),
  built: z.boolean(),
  build_exit_code: z.int(),
  build_log: treePathSchema,
  build_failure: buildFailureSchema.optional(),
});
export type Variant = z.infer<typeof variantSchema>;

const hybridSchema = z.object({
  function_id: z.string(),
  /** `fix`: the vulnerable side with this function fixed. `revert`: the fixed side with it reverted. */
  direction: z.enum(['fix', 'revert']),
  /** What had to move with it for the tree to compile: other functions, and `declarations`. */
  together_with: z.array(z.string()),
  variant: z.string(),
});

/** An attempt: one plan, and all that the harness measured for it. */
export const attemptSchema = z.object({
  format: formatSchema,
  number: z.int().positive(),
  /** `upstream`: the fixed revision's own tests and inputs, with nothing added by an agent. */
  driver: z.enum(['upstream', 'agent']),
  /** Its functions are named by id, and its files are among each variant's. */
  plan: planSchema.omit({ files: true }),
  driver_files: z.array(treePathSchema),
  toolchain: z.string(),
  variants: z.array(variantSchema),
  hybrids: z.array(hybridSchema),
  runs: z.array(runSchema),
  /** Runs that showed nothing of the code, such as a guest that did not boot. They are not among `runs`. */
  unobserved: z.array(z.object({ variant: z.string(), reason: z.string(), log: treePathSchema })).optional(),
  stop: z.enum(['completed', 'build-failed', 'source-altered', 'search-exhausted', 'unobserved']),
  duration_ms: z.number(),
});
export type Attempt = z.infer<typeof attemptSchema>;

export function runsOf(attempt: Attempt, variant: string, input: Run['input'] = 'attack'): Run[] {
  return attempt.runs.filter((run) => run.variant === variant && run.input === input);
}
