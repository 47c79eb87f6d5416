import { z } from 'zod';
import { outcomeLineSchema } from '../formats/index.js';
import { parseWith } from '../host/index.js';
import type { Case } from './case.js';
import { readRows } from './load-cases.js';

const outcomeSchema = outcomeLineSchema
  .pick({ outcome: true, file: true, function: true, repo: true })
  .partial({ file: true, function: true, repo: true })
  .extend({ fix_sha: outcomeLineSchema.shape.fix_sha.nullish(), instance: z.coerce.string().optional() });

const SHORTEST_ID = 7;

/** Gives each case whose fix was audited its confirmed functions and their files, from the audit's `outcomes.jsonl`. */
export async function withAuditedLabels(
  cases: readonly Case[],
  outcomeFiles: readonly string[],
): Promise<Case[]> {
  const rows = (await Promise.all(outcomeFiles.map(readRows))).flat();
  const confirmed = rows
    .map(({ value, origin }) => parseWith(outcomeSchema, value, origin))
    .filter(({ outcome }) => outcome === 'confirmed');
  return cases.map((item) => {
    const own = confirmed.filter((line) => isAuditOf(item, line));
    const auditedFiles = sortedSet(own.flatMap(({ file }) => file || []));
    const functions = own.flatMap(({ file, function: name }) => (file && name ? `${file}::${name}` : []));
    return auditedFiles ? { ...item, auditedFiles, auditedFunctions: sortedSet(functions) } : item;
  });
}

function sortedSet(items: string[]): string[] | undefined {
  return items.length > 0 ? [...new Set(items)].sort() : undefined;
}

function isAuditOf({ id, fixed }: Case, { repo, fix_sha, instance }: z.infer<typeof outcomeSchema>): boolean {
  if (fixed.type === 'zip') return instance?.startsWith(`${id}:`) ?? false;
  if (fixed.type === 'release')
    return repo === `${fixed.registry}:${fixed.name}` && fix_sha === fixed.version;
  return fixed.revision.length >= SHORTEST_ID && (fix_sha ?? '').startsWith(fixed.revision.toLowerCase());
}
