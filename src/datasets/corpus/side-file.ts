import type { Database } from '../tables/database.js';
import { readSheet } from '../tables/sheet.js';
import { hasColumn } from '../tables/table.js';
import { parseCommit, parseCve, parseCwes, present } from './cell-values.js';

export interface CommitFacts {
  repo?: string;
  commitUrl?: string;
  cve?: string;
  cwes: string[];
}

/** DiverseVul's side file: facts about commits, and no functions. */
export function isSideFile(columns: readonly string[]): boolean {
  return hasColumn(columns, 'commit_id') && hasColumn(columns, 'repo_url', 'commit_url');
}

/** Adds a side file's facts to `commits`. A commit that is listed twice has the CWEs of both rows. */
export async function readSideFile(
  database: Database,
  path: string,
  commits: Map<string, CommitFacts>,
): Promise<void> {
  const columns = {
    required: { commit: ['commit_id'] },
    optional: { repo: ['repo_url'], commitUrl: ['commit_url'], cve: ['CVE'], cwe: ['CWE'] },
  };
  await readSheet(database, path, columns, (cells) => {
    const commit = parseCommit(cells.commit);
    if (commit === undefined) return;
    const known = commits.get(commit);
    commits.set(commit, {
      repo: known?.repo ?? present(cells.repo),
      commitUrl: known?.commitUrl ?? present(cells.commitUrl),
      cve: known?.cve ?? parseCve(cells.cve),
      cwes: [...new Set([...(known?.cwes ?? []), ...parseCwes(cells.cwe)])],
    });
  });
}
