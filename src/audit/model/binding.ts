import { z } from 'zod';
import { bodyMatchSchema, revisionsSchema } from '../../formats/index.js';

export const SIDES = ['vulnerable', 'fixed'] as const;
export type Side = (typeof SIDES)[number];

/** The unit of all that a fix changes outside its functions: macros, types, prototypes, new helpers. */
export const DECLARATIONS = 'declarations';

const lines = z.array(z.int());

const extentSchema = z.object({ start_line: z.int(), end_line: z.int(), text: z.string() });
export type Extent = z.infer<typeof extentSchema>;

/** One edit that the fix made to a function, and what it takes to exercise it. */
export const changeSchema = z.object({
  /** `cosmetic` and `logging` cannot repair anything. `context` is a name that the fix redefined elsewhere. */
  kind: z.enum(['cosmetic', 'logging', 'guard', 'type', 'constant', 'bound', 'statement', 'context']),
  vulnerable_lines: lines,
  fixed_lines: lines,
  /** For a guard: `true` when its true branch is the one that rejects, else both have to be seen. */
  rejects_on: z.enum(['true', 'either']).optional(),
  /** All edits of the function look like messages, though this one may do more, or be the program's output. */
  only_prints: z.boolean().optional(),
  text: z.string(),
});
export type Change = z.infer<typeof changeSchema>;

/** One function on both sides of the fix. */
export const boundFunctionSchema = z.object({
  /** `FILE:NAME`, with `@LINE` where the file has several of that name. */
  id: z.string(),
  file: z.string(),
  /** Where the fix renamed its file or moved it to another. */
  fixed_file: z.string().optional(),
  name: z.string(),
  vulnerable: extentSchema,
  /** Null when the fix removed it. */
  fixed: extentSchema.nullable(),
  /** What stands before each version's body, if the fix only adds parameters there. */
  new_parameters: z.object({ old_head: z.string(), new_head: z.string() }).optional(),
  /** The grammar of a generated parser or lexer. */
  generated_from: z.string().optional(),
  /** Lines that differ. Where lines were only added, the other side has the line at which they stand. */
  changed_lines: z.object({ vulnerable: lines, fixed: lines }),
  changes: z.array(changeSchema),
});
export type BoundFunction = z.infer<typeof boundFunctionSchema>;

/** A label to audit. It holds nothing of what the answer is expected to be. */
export const labelSchema = z.object({
  dataset: z.string(),
  instance: z.string(),
  file: z.string().optional(),
  function: z.string().optional(),
  body: z.string().optional(),
  cve: z.string().optional(),
  cwe: z.array(z.string()).optional(),
});
export type Label = z.infer<typeof labelSchema>;

export const boundLabelSchema = labelSchema.extend({
  function_id: z.string().nullable(),
  body_match: bodyMatchSchema.nullable(),
  generated_from: boundFunctionSchema.shape.generated_from,
  /** Why no experiment can measure it, if none can. */
  barrier: z.string().optional(),
  /** What the full project needs for it and a guest lacks. The extracted route is still open. */
  obstacle: z.string().optional(),
});
export type BoundLabel = z.infer<typeof boundLabelSchema>;

export const changedFileSchema = z.object({
  path: z.string(),
  status: z.enum(['added', 'modified', 'deleted']),
  /** `code` differs between the sides. The fixed revision's `test` and `build` files serve on both. */
  role: z.enum(['code', 'test', 'build']),
  /** For an added file: the deleted one whose place it takes. */
  renamed_from: z.string().optional(),
});
export type ChangedFile = z.infer<typeof changedFileSchema>;

export const bindingSchema = z.object({
  ...revisionsSchema.shape,
  project: z.string(),
  /** The day of the fix, as of which dependencies are installed. */
  fix_date: z.iso.date().optional(),
  /** `kernel` where the labels are in Linux itself. It is built and run in a guest, which needs QEMU. */
  ecosystem: z.string().optional(),
  files: z.array(changedFileSchema),
  /** What the user named as tests or drivers. */
  test_paths: z.array(z.string()),
  /** Every function that the commit changed or a label names. */
  functions: z.array(boundFunctionSchema),
  labels: z.array(boundLabelSchema),
  /** Changed functions that are no instances: tests, and those that the fix added. */
  skipped: z.array(z.object({ file: z.string(), function: z.string(), reason: z.string() })),
  /** Paths whose content the clone lacked. */
  missing_paths: z.array(z.string()),
});
export type Binding = z.infer<typeof bindingSchema>;

export function isInert(change: Change): boolean {
  return change.kind === 'cosmetic' || change.kind === 'logging';
}

/** An assertion that such a change satisfies may detect no more than a message. */
export function onlyPrints(change: Change): boolean {
  return isInert(change) || change.only_prints === true;
}

export function fileOn(bound: BoundFunction, side: Side): string {
  return side === 'fixed' ? (bound.fixed_file ?? bound.file) : bound.file;
}

export function isChanged(bound: BoundFunction): boolean {
  return bound.vulnerable.text !== bound.fixed?.text;
}

/** The text of a line of the function, by the line's number in its file. */
export function lineOf(extent: Extent | null, line: number): string | undefined {
  return extent?.text.split('\n')[line - extent.start_line];
}
