import { groupBy } from '../../stats/index.js';
import type { Row } from '../corpus/index-rows.js';

export interface Conflict {
  normalSha1: string;
  vulnerable: Row[];
  nonVulnerable: Row[];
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

/** The copies of each normalized body that is labelled vulnerable somewhere. Empty bodies are no copies. */
function copiesOfVulnerableBodies(rows: readonly Row[]): Map<string, Row[]> {
  const vulnerable = new Set(rows.flatMap(({ label, normalSha1 }) => (label === 1 && normalSha1) || []));
  return groupBy(
    rows.filter(({ normalSha1 }) => vulnerable.has(normalSha1 ?? '')),
    ({ normalSha1 }) => normalSha1 as string,
  );
}

export function findConflicts(rows: readonly Row[]): { conflicts: Conflict[]; counts: ConflictCounts } {
  const bodies = copiesOfVulnerableBodies(rows);
  const conflicts = [...bodies]
    .map(([normalSha1, copies]) => ({
      normalSha1,
      vulnerable: copies.filter(({ label }) => label === 1),
      nonVulnerable: copies.filter(({ label }) => label === 0),
    }))
    .filter(({ nonVulnerable }) => nonVulnerable.length > 0);
  const counts = {
    vulnerable_bodies: bodies.size,
    conflicts: conflicts.length,
    conflicts_within: conflicts.filter(isWithinDataset).length,
    conflicts_across: conflicts.filter(isAcrossDatasets).length,
  };
  return { conflicts, counts };
}

export function isWithinDataset({ vulnerable, nonVulnerable }: Conflict): boolean {
  const datasets = new Set(vulnerable.map(({ dataset }) => dataset));
  return nonVulnerable.some(({ dataset }) => datasets.has(dataset));
}

export function isAcrossDatasets({ vulnerable, nonVulnerable }: Conflict): boolean {
  return new Set([...vulnerable, ...nonVulnerable].map(({ dataset }) => dataset)).size > 1;
}
