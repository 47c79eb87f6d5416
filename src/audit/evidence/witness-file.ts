import { join } from 'node:path';
import { COMPILER_NAMES, measuringOfTree } from '../../ecosystems/index.js';
import { EVIDENCE_FORMAT, revisionsSchema, type Witness } from '../../formats/index.js';
import { readAsset } from '../../host/index.js';
import { runEnvironment, underOracle } from '../lab/instrumentation.js';
import { runsOf } from '../model/attempt.js';
import type { BoundLabel } from '../model/binding.js';
import type { Verdict } from '../model/verdict.js';
import { textFile } from '../source/compose-tree.js';
import { violationsOf } from '../verdict/witness.js';
import { type AuditRecord, readTreeFile } from './record.js';
import { symptomOf, witnessScript } from './scripts.js';

export async function witnessOf(
  { dir, binding, attempts }: AuditRecord,
  label: BoundLabel,
  verdict: Verdict,
): Promise<Witness | undefined> {
  const attempt = attempts.find(({ number }) => number === verdict.attempt);
  const violation = attempt && violationsOf(attempt).find(({ signature }) => signature === verdict.signature);
  if (!attempt || !violation) return undefined;
  // A witness file becomes the test of a repair task, which has no guest.
  if (measuringOfTree(binding.ecosystem)?.guest) return undefined;
  const { plan } = attempt;
  const symptom = symptomOf(attempt, violation.finding);

  const files = new Map([['.witness/test.sh', textFile(witnessScript(attempt, symptom), true)]]);
  const compiler = textFile(readAsset('ecosystems/native/compiler.sh'), true);
  for (const name of COMPILER_NAMES) files.set(`.witness/bin/${name}`, compiler);
  const audited = new Set(binding.functions.map(({ file }) => file));
  const vulnerable = attempt.variants.find(({ name }) => name === 'vulnerable');
  for (const [path, from] of Object.entries(vulnerable?.files ?? {})) {
    const stored = attempt.driver_files.includes(path) ? `attempts/${attempt.number}/driver/${path}` : from;
    if (stored && !audited.has(path)) files.set(path, await readTreeFile(join(dir, stored)));
  }
  const exitCode = (side: string): number => runsOf(attempt, side)[0]?.exit_code ?? 0;
  return {
    format: EVIDENCE_FORMAT,
    ...revisionsSchema.parse(binding),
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
    env: runEnvironment(plan, { traced: false }),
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
