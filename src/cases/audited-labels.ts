import { outcomeLineSchema } from '../formats/index.js';
import { parseWith } from '../host/index.js';
import type { Case, Source } from './case.js';
import { readRows } from './load-cases.js';

const outcomeSchema = outcomeLineSchema
  .pick({ outcome: true, file: true })
  .partial({ file: true })
  .extend({ fix_sha: outcomeLineSchema.shape.fix_sha.nullish() });

const SHORTEST_ID = 7;

/** Gives each case whose fix was audited the files of its confirmed functions, from the audit's `outcomes.jsonl`. */
export async function withAuditedLabels(
  cases: readonly Case[],
  outcomeFiles: readonly string[],
): Promise<Case[]> {
  const rows = (await Promise.all(outcomeFiles.map(readRows))).flat();
  const confirmed = rows
    .map(({ value, origin }) => parseWith(outcomeSchema, value, origin))
    .filter(({ outcome }) => outcome === 'confirmed');
  return cases.map((item) => {
    const files = confirmed.flatMap(({ fix_sha, file }) =>
      file && fix_sha && isCommit(item.fixed, fix_sha) ? file : [],
    );
    return files.length > 0 ? { ...item, auditedFiles: [...new Set(files)].sort() } : item;
  });
}

function isCommit(source: Source, commit: string): boolean {
  return (
    source.type === 'git' &&
    source.revision.length >= SHORTEST_ID &&
    commit.startsWith(source.revision.toLowerCase())
  );
}
