import { z } from 'zod';

export const PLAN_LIMITS = { files: 200, fileCharacters: 16 * 2 ** 20, repeats: 10, seconds: 600 } as const;

/** Stands in a driver file where the harness inserts the upstream body. */
export const FUNCTION_MARKER = /\{\{function:([^{}\s]+)\}\}/g;

const sentence = z.string().trim().min(10, 'say it in a sentence');
const command = z.string().trim().min(1);

export const treePathSchema = z
  .string()
  .refine(
    (path) => path.split('/').every((part) => !['', '.', '..'].includes(part)) && !/[\0\n\\]/.test(path),
    'give a plain relative path, such as poc/driver.c',
  );

const pattern = z
  .string()
  .min(1)
  .refine((source) => {
    try {
      return !new RegExp(source, 'm').test('');
    } catch {
      return false;
    }
  }, 'give a regular expression that does not match empty output');

const rationale = sentence.describe('Why this oracle can see this kind of fault.');

export const oracleSchema = z.discriminatedUnion('type', [
  z.strictObject({
    type: z
      .enum(['sanitizers', 'asan', 'ubsan', 'lsan', 'msan', 'tsan', 'valgrind', 'hang'])
      .describe('`sanitizers` is ASan, UBSan and the hang oracle at once.'),
    rationale,
  }),
  z.strictObject({ type: z.literal('resource'), rationale, memory_mb: z.int().min(32).max(16_384) }),
  z.strictObject({
    type: z.literal('assertion'),
    rationale,
    property: sentence.describe('The security property that the driver checks.'),
    violated_when: z
      .strictObject({
        output_matches: pattern.optional().describe('Searched in stdout and stderr, line by line.'),
        exit_code: z.union([z.int().min(1).max(125), z.literal('nonzero')]).optional(),
      })
      .refine((when) => Object.keys(when).length > 0, 'give output_matches, exit_code or both'),
  }),
]);
export type Oracle = z.infer<typeof oracleSchema>;

const fileContent = z.string().max(PLAN_LIMITS.fileCharacters);

const oldGuardSchema = z.strictObject({
  function: z.string(),
  line: z.int().positive().describe('A line of the vulnerable revision that the fix keeps.'),
  condition: z.string().trim().min(1).describe('The condition, as it stands on that line.'),
  rejects_when: z.boolean().default(true).describe('The value of the condition that turns the attack away.'),
});
export type OldGuard = z.infer<typeof oldGuardSchema>;

/** A plan: one experiment, as a controller proposes it. */
export const planSchema = z.strictObject({
  functions: z.array(z.string()).min(1).describe('The functions under attack, by id or name.'),
  root_cause: sentence,
  precondition: sentence.describe('What the attacker or the environment controls.'),
  disputed_lines: z
    .record(z.string(), z.array(z.int().positive()))
    .default({})
    .describe('By function: lines of the vulnerable revision that are in dispute, beside the changed ones.'),
  entry_point: z.string().trim().min(1),
  route: z.enum(['full_project', 'extracted_function']),
  oracle: oracleSchema,
  contract: sentence.describe("The entry point's calling contract, and how the driver keeps it."),
  input: sentence.describe('How the input is built and what it aims at.'),
  scope: sentence.describe('What this attempt searches: values, corpus or schedules, and bounds.'),
  files: z
    .record(treePathSchema, z.union([fileContent, z.strictObject({ base64: z.base64() })]))
    .refine((files) => Object.keys(files).length <= PLAN_LIMITS.files, `at most ${PLAN_LIMITS.files} files`)
    .default({})
    .describe('Drivers and inputs to add. On the extracted route, write {{function:NAME}} for the body.'),
  setup: command.optional().describe('Configures the tree, once for all variants.'),
  build: command.optional().describe('Must use $CC, $CXX, $CFLAGS, $CXXFLAGS and $LDFLAGS.'),
  run: command.describe('Runs the attack input. Every command runs in sh at the root of the tree.'),
  control: command.optional().describe('The same driver on a harmless input: reaches the function, exits 0.'),
  timeout_seconds: z.number().min(0.5).max(PLAN_LIMITS.seconds).default(10),
  repeats: z.int().min(2).max(PLAN_LIMITS.repeats).default(3),
  keep_going: z
    .boolean()
    .default(false)
    .describe('ASan goes on after a report, to show the faults behind it.'),
  probes: z
    .array(z.strictObject({ function: z.string(), value: sentence }))
    .default([])
    .describe('Where the input is chosen to tell a changed type, size, bound or message from the old one.'),
  hybrids: z
    .array(z.strictObject({ function: z.string(), text: fileContent }))
    .optional()
    .describe(
      'For a function whose old version does not compile on the fixed side: the whole fixed function with its repair undone, made only of lines of its two versions.',
    ),
  old_guards: z
    .array(oldGuardSchema)
    .optional()
    .describe('Guards that stop the attack before the fix. The harness disables each, to see that it does.'),
  fuzzing: z
    .boolean()
    .optional()
    .describe('Builds with the coverage hooks of a search, as `search` does, so that both share one build.'),
  search: z
    .strictObject({
      command: command
        .optional()
        .describe(
          'A program that the build makes, and its arguments, as in `./show -v {input}`. No shell syntax.',
        ),
      fuzzer: command
        .optional()
        .describe('In place of `command`: a program linked with $LIB_FUZZING_ENGINE.'),
      seeds: treePathSchema.optional().describe('A folder of starting inputs.'),
      seconds: z.int().min(1).max(PLAN_LIMITS.seconds),
      save_as: treePathSchema.describe('Where `run` expects the input that the search finds.'),
    })
    .refine(
      ({ command, fuzzer }) => (command === undefined) !== (fuzzer === undefined),
      'give command or fuzzer',
    )
    .optional(),
  injection: z
    .strictObject({
      condition: sentence.describe('The failure that the driver injects through a public interface.'),
      fix_line: z.int().positive().describe('The line of the fixed revision that handles this condition.'),
      marker: z.string().min(4).describe('What the injector prints when it fires.'),
    })
    .optional(),
});
export type Plan = z.infer<typeof planSchema>;
export type PlanInput = z.input<typeof planSchema>;

/** A controller's case for a correction. */
export const rationaleSchema = z.strictObject({
  function: z.string().describe('The function, by id or name.'),
  attempt: z.int().positive().describe('The attempt that exercised what the rationale says.'),
  text: z.string().trim().min(40, 'explain why the behaviour that ran rejects the label'),
  citations: z
    .array(
      z.strictObject({
        side: z.enum(['vulnerable', 'fixed']),
        line: z.int().positive(),
        quote: z.string().trim().min(1).describe('The text of that line.'),
      }),
    )
    .min(1),
});
export type Rationale = z.infer<typeof rationaleSchema>;
