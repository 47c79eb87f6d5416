import { z } from 'zod';

// Real logs break the standard in small ways: null for what is absent, a number for an id, text for a
// message. Only findings and runs have to be whole; any other part that cannot be read counts as absent.
const maybe = <Schema extends z.ZodType>(schema: Schema): z.ZodType<z.output<Schema> | undefined> =>
  schema.optional().catch(undefined);
const listOf = <Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> =>
  z
    .array(maybe(item))
    .transform((items) => items.filter((one) => one !== undefined) as z.output<Item>[])
    .catch([]);

const text = maybe(z.union([z.string(), z.number().transform(String)]));
const index = maybe(z.union([z.number(), z.string().regex(/^\d+$/).transform(Number)]));
const message = maybe(z.union([z.string(), z.object({ text }).transform((given) => given.text)]));
const properties = z.unknown().optional();

const reference = z.object({ id: text, index, toolComponent: maybe(z.object({ name: text, index })) });
const artifactSchema = z.object({ uri: text, uriBaseId: text, index });
const locations = listOf(
  z.object({
    physicalLocation: z.object({
      artifactLocation: artifactSchema,
      region: maybe(z.object({ startLine: index })),
    }),
  }),
);

const ruleSchema = z.object({
  id: text,
  defaultConfiguration: maybe(z.object({ level: text })),
  relationships: listOf(z.object({ target: reference })),
  properties,
});
// Rules and artifacts are referred to by position, so one that cannot be read keeps its place.
const componentSchema = z.object({ rules: z.array(maybe(ruleSchema)).catch([]) });

const resultSchema = z.object({
  ruleId: text,
  ruleIndex: index,
  rule: maybe(reference),
  kind: text,
  level: text,
  baselineState: text,
  message,
  taxa: listOf(reference),
  suppressions: listOf(z.object({ status: text })),
  locations,
  properties,
});

const notifications = listOf(z.object({ level: text, descriptor: maybe(reference), message, locations }));
const invocations = listOf(
  z.object({
    executionSuccessful: maybe(z.boolean()),
    toolExecutionNotifications: notifications,
    toolConfigurationNotifications: notifications,
  }),
);

/** The part of an analyser's SARIF 2.1.0 log that scoring needs. */
export const sarifLogSchema = z.object({
  version: z
    .string()
    .refine((version) => !version.startsWith('1.'), 'is SARIF 1; have the analyser write 2.1.0')
    .nullish(),
  runs: z.array(
    z.object({
      tool: maybe(
        z.object({ driver: maybe(componentSchema), extensions: z.array(maybe(componentSchema)).catch([]) }),
      ),
      invocations,
      originalUriBaseIds: maybe(z.record(z.string(), maybe(artifactSchema))),
      artifacts: z.array(maybe(z.object({ location: maybe(artifactSchema) }))).catch([]),
      results: z.array(resultSchema.nullable()).nullish(),
    }),
  ),
  /** Early versions of Semgrep put these outside the run. */
  invocations,
});
export type SarifLog = z.infer<typeof sarifLogSchema>;
export type SarifRun = SarifLog['runs'][number];
export type SarifArtifact = z.infer<typeof artifactSchema>;
