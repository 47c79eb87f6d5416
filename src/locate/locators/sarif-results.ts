import { posix } from 'node:path';
import { z } from 'zod';

const tagged = { properties: z.record(z.string(), z.unknown()).optional() };
const reference = z.object({
  id: z.string().optional(),
  toolComponent: z.object({ name: z.string().optional() }).optional(),
});

const ruleSchema = z.object({
  id: z.string(),
  defaultConfiguration: z.object({ level: z.string().optional() }).optional(),
  relationships: z.array(z.object({ target: reference })).optional(),
  ...tagged,
});
const componentSchema = z.object({ rules: z.array(ruleSchema).nullish() });
const artifactSchema = z.object({
  uri: z.string().optional(),
  uriBaseId: z.string().optional(),
  index: z.number().optional(),
});

const resultSchema = z.object({
  ruleId: z.string().optional(),
  ruleIndex: z.number().optional(),
  rule: reference.optional(),
  kind: z.string().optional(),
  level: z.string().optional(),
  message: z.object({ text: z.string().optional() }).optional(),
  taxa: z.array(reference).optional(),
  suppressions: z.array(z.object({ status: z.string().optional() })).nullish(),
  locations: z
    .array(
      z.object({
        physicalLocation: z
          .object({
            artifactLocation: artifactSchema.optional(),
            region: z.object({ startLine: z.number().optional() }).optional(),
          })
          .optional(),
      }),
    )
    .nullish(),
  ...tagged,
});

/** The part of an analyser's SARIF 2.1.0 log that scoring needs. */
export const sarifLogSchema = z.object({
  runs: z.array(
    z.object({
      tool: z.object({ driver: componentSchema, extensions: z.array(componentSchema).optional() }).optional(),
      invocations: z.array(z.object({ executionSuccessful: z.boolean().optional() })).optional(),
      originalUriBaseIds: z.record(z.string(), artifactSchema).optional(),
      artifacts: z.array(z.object({ location: artifactSchema.optional() })).optional(),
      results: z.array(resultSchema).nullish(),
    }),
  ),
});
export type SarifLog = z.infer<typeof sarifLogSchema>;
type Run = SarifLog['runs'][number];

export interface AnalyserResult {
  /** Relative to `root` if it lies there. */
  path: string;
  line?: number;
  level: string;
  reason: string;
  cwe: string[];
}

/** The results that report a problem and are not suppressed. */
export function sarifResults(log: SarifLog, root: string): AnalyserResult[] {
  return log.runs.flatMap((run) => {
    const driverRules = run.tool?.driver.rules ?? [];
    const allRules = [...driverRules, ...(run.tool?.extensions ?? []).flatMap(({ rules }) => rules ?? [])];
    const rules = new Map(allRules.map((rule) => [rule.id, rule]));
    return (run.results ?? []).flatMap((result) => {
      const place = result.locations?.[0]?.physicalLocation;
      const path = place?.artifactLocation && pathOf(place.artifactLocation, run, root);
      const suppressed = result.suppressions?.some(({ status = 'accepted' }) => status === 'accepted');
      if (!path || suppressed || ['pass', 'notApplicable', 'informational'].includes(result.kind ?? ''))
        return [];
      const ruleId = result.ruleId ?? result.rule?.id;
      const rule = rules.get(ruleId ?? '') ?? driverRules[result.ruleIndex ?? -1];
      const taxa = [...(result.taxa ?? []), ...(rule?.relationships ?? []).map(({ target }) => target)];
      // Analysers name a CWE in a tag (CodeQL, Semgrep, Bandit), a taxon (gosec) or the message (Horusec).
      const mentions = JSON.stringify([rule?.properties, result.properties, result.message?.text]).concat(
        ...taxa.map(({ id, toolComponent }) => ` ${toolComponent?.name}-${id}`),
      );
      return {
        path,
        line: place.region?.startLine,
        level: result.level ?? rule?.defaultConfiguration?.level ?? 'warning',
        reason: [ruleId ?? rule?.id, result.message?.text?.split('\n')[0]].filter(Boolean).join(': '),
        cwe: [...new Set([...mentions.matchAll(/cwe[-/ :"]+0*(\d+)/gi)].map((match) => `CWE-${match[1]}`))],
      };
    });
  });
}

function pathOf(artifact: z.infer<typeof artifactSchema>, run: Run, root: string): string | undefined {
  const { uri, uriBaseId = '' } = artifact.uri
    ? artifact
    : (run.artifacts?.[artifact.index ?? -1]?.location ?? {});
  if (uri === undefined) return undefined;
  const base = run.originalUriBaseIds?.[uriBaseId]?.uri ?? '';
  return posix.relative(root, posix.resolve(root, unescaped(base), unescaped(uri)));
}

/** Not every analyser escapes its paths, so a lone % stands for itself. */
function unescaped(uri: string): string {
  return uri
    .replace(/^file:(\/\/[^/]*)?/, '')
    .replace(/(%[0-9a-f]{2})+/gi, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString());
}
