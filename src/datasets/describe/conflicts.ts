import { groupBy } from '../../stats/index.js';
import type { Row } from '../corpus/index-rows.js';

export interface Conflict<Copy = Row> {
  norm_sha1: string;
  within: boolean;
  across: boolean;
  vulnerable: Copy[];
  non_vulnerable: Copy[];
}

export interface ConflictCounts {
  /** Normalized bodies that are labelled vulnerable somewhere. */
  vulnerable_bodies: number;
  /** Those of them that are also labelled non-vulnerable. */
  conflicts: number;
  /** A body can conflict both within a dataset and across datasets. */
  conflicts_within: number;
  conflicts_across: number;
}

export function findConflicts(rows: readonly Row[]): { conflicts: Conflict[]; counts: ConflictCounts } {
  // Empty bodies are no copies of each other.
  const bodies = new Set(rows.flatMap(({ label, normalSha1 }) => (label === 1 && normalSha1) || []));
  const copies = rows.filter(({ normalSha1 }) => bodies.has(normalSha1 ?? ''));
  const conflicts = [...groupBy(copies, ({ normalSha1 }) => normalSha1 as string)].flatMap(conflictAmong);
  const counts = {
    vulnerable_bodies: bodies.size,
    conflicts: conflicts.length,
    conflicts_within: conflicts.filter(({ within }) => within).length,
    conflicts_across: conflicts.filter(({ across }) => across).length,
  };
  return { conflicts, counts };
}

function conflictAmong([norm_sha1, copies]: [string, Row[]]): Conflict[] {
  const vulnerable = copies.filter(({ label }) => label === 1);
  const non_vulnerable = copies.filter(({ label }) => label === 0);
  const datasets = new Set(vulnerable.map(({ dataset }) => dataset));
  const within = non_vulnerable.some(({ dataset }) => datasets.has(dataset));
  const across = copies.some(({ dataset }) => dataset !== copies[0]?.dataset);
  return non_vulnerable.length > 0 ? [{ norm_sha1, within, across, vulnerable, non_vulnerable }] : [];
}
