import { join } from 'node:path';
import { z } from 'zod';
import { readAsset } from '../../host/index.js';
import { COMPILER_NAMES, underOracle } from '../lab/instrumentation.js';
import { EVIDENCE_FORMAT, formatSchema, runsOf } from '../model/attempt.js';
import type { BoundLabel } from '../model/binding.js';
import type { Verdict } from '../model/verdict.js';
import type { TreeFile } from '../source/compose-tree.js';
import { violationsOf } from '../verdict/witness.js';
import { type AuditRecord, readTreeFile } from './record.js';
import { plainEnvironment, symptomOf, witnessScript } from './scripts.js';

/** `witness.json`: all that it takes to use a confirmed witness as a regression test. See docs/evidence.md. */
export const witnessSchema = z.object({
  format: formatSchema,
  repo: z.string(),
  parent_sha: z.string(),
  fix_sha: z.string(),
  file: z.string(),
  function: z.string(),
  cve: z.string().nullable(),
  cwe: z.array(z.string()),
  route: z.enum(['full_project', 'extracted_function']),
  persists_after_fix: z.boolean(),
  oracle: z.string(),
  summary: z.string(),
  files: z.record(z.string(), z.object({ base64: z.string(), executable: z.boolean() })),
  test: z.string(),
  env: z.record(z.string(), z.string()),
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

export async function witnessOf(
  { dir, binding, attempts }: AuditRecord,
  label: BoundLabel,
  verdict: Verdict,
): Promise<Witness | undefined> {
  const attempt = attempts.find(({ number }) => number === verdict.attempt);
  const violation = attempt && violationsOf(attempt).find(({ signature }) => signature === verdict.signature);
  if (!attempt || !violation) return undefined;
  const { plan } = attempt;
  const symptom = symptomOf(attempt, violation.finding);

  const script = (text: string): TreeFile => ({ content: Buffer.from(text), executable: true });
  const files = new Map([['.witness/test.sh', script(witnessScript(attempt, symptom))]]);
  for (const name of COMPILER_NAMES)
    files.set(`.witness/bin/${name}`, script(readAsset('audit/compiler.sh')));
  const audited = new Set(binding.functions.map(({ file }) => file));
  for (const [path, from] of Object.entries(
    attempt.variants.find(({ name }) => name === 'vulnerable')?.files ?? {},
  )) {
    const stored = attempt.driver_files.includes(path) ? `attempts/${attempt.number}/driver/${path}` : from;
    if (stored && !audited.has(path)) files.set(path, await readTreeFile(join(dir, stored)));
  }
  const exitCode = (side: string): number => runsOf(attempt, side)[0]?.exit_code ?? 0;
  return {
    format: EVIDENCE_FORMAT,
    repo: binding.repo,
    parent_sha: binding.parent_sha,
    fix_sha: binding.fix_sha,
    file: label.file ?? '',
    function: label.function ?? '',
    cve: label.cve ?? null,
    cwe: label.cwe ?? [],
    route: plan.route,
    persists_after_fix: violation.persists,
    oracle: violation.finding.oracle,
    summary: violation.finding.summary,
    files: Object.fromEntries(
      [...files].map(([path, { content, executable }]) => [
        path,
        { base64: content.toString('base64'), executable },
      ]),
    ),
    test: 'sh .witness/test.sh',
    env: plainEnvironment(attempt),
    setup: plan.setup ?? null,
    build: plan.build ?? null,
    run: underOracle(plan, plan.run),
    control: plan.control ?? null,
    timeout_seconds: plan.timeout_seconds,
    memory_mb: plan.oracle.type === 'resource' ? plan.oracle.memory_mb : null,
    violation: symptom,
    exit_codes: { vulnerable: exitCode('vulnerable'), fixed: exitCode('fixed') },
  };
}
