import { z } from 'zod';
import { parseWith } from '../host/index.js';
import type { Case, Source } from './case.js';
import { readRows } from './load-cases.js';

const outcomeSchema = z.object({
  fix_sha: z.string().nullish(),
  file: z.string().nullish(),
  outcome: z.enum(['confirmed', 'label_correction', 'undecided', 'not_measured']),
});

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
