import { groupBy } from '../../stats/index.js';
import type { Split } from '../corpus/cell-values.js';
import { type Row, rowKey } from '../corpus/index-rows.js';

export interface Leak {
  splits: [Split, Split];
  /** Byte-identical bodies in both splits. */
  exact_bodies: number;
  normalized_bodies: number;
  commits: number;
  /** Rows of the later split whose normalized body is in the earlier one. */
  rows_with_seen_body: number;
  rows: number;
  examples: { bodies: string[]; commits: string[] };
}

const EXAMPLES = 10;
const SPLIT_PAIRS: [Split, Split][] = [
  ['train', 'valid'],
  ['train', 'test'],
  ['valid', 'test'],
];

/** What each two splits share. Nothing for rows without splits. */
export function findLeakage(
  rows: readonly Row[],
  splitOf = (row: Row): Split | undefined => row.split,
): Leak[] {
  const bySplit = groupBy(rows, splitOf);
  return SPLIT_PAIRS.flatMap(([first, second]) => {
    const [earlier, later] = [bySplit.get(first), bySplit.get(second)];
    if (!earlier || !later) return [];
    const shared = (keyOf: (row: Row) => string | undefined): { rows: Row[]; keys: string[] } => {
      const seen = new Set(earlier.map(keyOf));
      seen.delete(undefined);
      const leaked = later.filter((row) => seen.has(keyOf(row)));
      return { rows: leaked, keys: [...new Set(leaked.map(keyOf))] as string[] };
    };
    const bodies = shared(({ normalSha1 }) => normalSha1);
    const commits = shared(({ commit }) => commit).keys;
    return {
      splits: [first, second] as [Split, Split],
      exact_bodies: shared(({ sha256, normalSha1 }) => normalSha1 && sha256).keys.length,
      normalized_bodies: bodies.keys.length,
      commits: commits.length,
      rows_with_seen_body: bodies.rows.length,
      rows: later.length,
      examples: {
        bodies: bodies.rows.slice(0, EXAMPLES).map(rowKey),
        commits: commits.slice(0, EXAMPLES),
      },
    };
  });
}
