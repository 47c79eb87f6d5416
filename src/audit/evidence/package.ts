import { existsSync } from 'node:fs';
import { cp, link, stat } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { InputError } from '../../errors/index.js';
import { EVIDENCE_FORMAT } from '../../formats/index.js';
import { writeJson } from '../../host/index.js';
import type { BoundLabel } from '../model/binding.js';
import type { Rationale } from '../model/plan.js';
import { RULES_EDITION, type StoredVerdict, storedVerdictSchema, type Verdict } from '../model/verdict.js';
import { textFile } from '../source/compose-tree.js';
import { adjudicate } from '../verdict/adjudicate.js';
import { MAP_FILE, writeEvidenceMap } from './evidence-map.js';
import { storeOf } from './parent-tree.js';
import { type AuditRecord, readRecord, readStored, writeBinding, writeTreeFile } from './record.js';
import { replayFiles } from './replay-files.js';
import { witnessOf } from './witness-file.js';

export function verdictOf(
  { binding, attempts }: AuditRecord,
  label: BoundLabel,
  rationale?: Rationale | null,
): Verdict {
  return adjudicate({
    label,
    functions: binding.functions,
    attemptCount: attempts.length,
    attempts,
    rationale: rationale ?? undefined,
  });
}

/** A larger file is stored once for all the packages of a commit. */
const LEAST_LINKED_BYTES = 16 * 1024;

/**
 * Writes one label's package. Resolves to its verdict and the digest of its evidence map.
 * `sibling` is a package that was just written from the same record.
 */
export async function writePackage(
  dir: string,
  record: AuditRecord,
  label: BoundLabel,
  controller: Pick<StoredVerdict, 'agent' | 'argued'>,
  sibling?: string,
): Promise<{ verdict: Verdict; digest: string }> {
  const folders = ['source', 'history.json', ...record.attempts.map(({ number }) => `attempts/${number}`)];
  const filter = async (from: string, to: string): Promise<boolean> =>
    sibling === undefined || !(await linkIfLarge(join(sibling, relative(record.dir, from)), to));
  for (const name of folders) await cp(join(record.dir, name), join(dir, name), { recursive: true, filter });
  await writeBinding(dir, { ...record.binding, labels: [label] });

  const verdict = verdictOf(record, label, controller.argued);
  const stored: StoredVerdict = { format: EVIDENCE_FORMAT, rules: RULES_EDITION, ...verdict, ...controller };
  await writeJson(join(dir, 'verdict.json'), stored);
  const witness = await witnessOf(record, label, verdict);
  if (witness) await writeJson(join(dir, 'witness.json'), witness);

  for (const [name, text] of Object.entries(replayFiles(record)))
    await writeTreeFile(join(dir, name), textFile(text, name.endsWith('.sh')));
  return { verdict, digest: await writeEvidenceMap(dir, storeOf(record.dir)) };
}

/** False also on a file system that has no hard links. */
async function linkIfLarge(from: string, to: string): Promise<boolean> {
  const stats = await stat(from);
  if (!stats.isFile() || stats.size < LEAST_LINKED_BYTES) return false;
  return link(from, to).then(
    () => true,
    () => false,
  );
}

export interface EvidencePackage extends AuditRecord {
  label: BoundLabel;
  verdict: StoredVerdict;
}

export function isPackage(dir: string): boolean {
  return [MAP_FILE, 'verdict.json'].some((name) => existsSync(join(dir, name)));
}

export async function readPackage(dir: string): Promise<EvidencePackage> {
  const record = await readRecord(dir);
  const [label] = record.binding.labels;
  if (!label) throw new InputError(`${dir} is invalid: its binding names no label`);
  return { ...record, label, verdict: await readStored(dir, 'verdict.json', storedVerdictSchema) };
}
