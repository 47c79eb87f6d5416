import { hash } from 'node:crypto';
import { groupBy, sum } from '../../stats/index.js';
import type { Split } from '../corpus/cell-values.js';
import type { Row } from '../corpus/index-rows.js';

export type KeepTogether = 'commit' | 'project';

export interface SplitRules {
  seed: number;
  /** Besides equal bodies and pairs. */
  keepTogether?: KeepTogether;
  /** Each a row and the body of its counterpart, by normalized digest. */
  pairs: readonly (readonly [Row, string | undefined])[];
  /** A row's label in the data whose shares are to be 80/10/10, or null if it is not part of that data. */
  labelOf(row: Row): 0 | 1 | null;
}

const SHARES: [Split, number][] = [
  ['train', 0.8],
  ['valid', 0.1],
  ['test', 0.1],
];

interface Group {
  /** The least digest of its bodies, which does not depend on the order of the rows. */
  name: string;
  rows: number;
  positives: number;
  counted: number;
  split?: Split;
}

/**
 * Splits 80/10/10, with the positives in the same shares. Rows with equal normalized bodies and the
 * two sides of a pair stay together. Removed rows get a split too, so that a detector trained on the
 * original labels never sees a test function of the corrected ones.
 */
export function assignSplits(rows: readonly Row[], rules: SplitRules): (row: Row) => Split {
  const root = joinBodies(rows, rules);
  const groups = new Map<string, Group>();
  for (const row of rows) {
    const name = root(bodyOf(row));
    const group = groups.get(name) ?? { name, rows: 0, positives: 0, counted: 0 };
    const label = rules.labelOf(row);
    group.rows++;
    group.counted += label === null ? 0 : 1;
    group.positives += label ?? 0;
    groups.set(name, group);
  }
  const ordered = inSeededOrder([...groups.values()], rules.seed);
  const positive = ordered.filter(({ positives }) => positives > 0);
  const negative = ordered.filter(({ positives, counted }) => positives === 0 && counted > 0);
  const removed = ordered.filter(({ counted }) => counted === 0);
  fill(positive, ({ positives }) => positives);
  fill([...positive, ...negative], ({ counted }) => counted);
  fill(removed, (group) => group.rows);
  return (row) => groups.get(root(bodyOf(row)))?.split as Split;
}

/** Gives each group that has no split yet to the one that is least full for its share. */
function fill(groups: readonly Group[], weightOf: (group: Group) => number): void {
  const total = sum(groups.map(weightOf));
  const bins = SHARES.map(([split, share]) => ({
    split,
    wanted: share * total,
    held: sum(groups.filter((group) => group.split === split).map(weightOf)),
  }));
  // Large groups go first, while there is room for them; the sort is stable, so equals stay shuffled.
  const large = (group: Group): number => (weightOf(group) > total / 100 ? weightOf(group) : 0);
  for (const group of groups.filter(({ split }) => !split).sort((a, b) => large(b) - large(a))) {
    const fullness = ({ held, wanted }: (typeof bins)[number]): number =>
      (held + weightOf(group) / 2) / wanted;
    const bin = bins.reduce((best, other) => (fullness(other) < fullness(best) ? other : best));
    bin.held += weightOf(group);
    group.split = bin.split;
  }
}

function inSeededOrder(groups: readonly Group[], seed: number): Group[] {
  return groups
    .map((group) => ({
      group,
      rank: Number.parseInt(hash('sha1', `${seed} ${group.name}`).slice(0, 13), 16),
    }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ group }) => group);
}

/** Union-find over bodies. Returns the function that names a body's group. */
function joinBodies(rows: readonly Row[], { pairs, keepTogether }: SplitRules): (body: string) => string {
  const parents = new Map<string, string>();
  const root = (body: string): string => {
    let top = body;
    while (parents.has(top)) top = parents.get(top) as string;
    for (let at = body; at !== top; ) {
      const next = parents.get(at) as string;
      parents.set(at, top);
      at = next;
    }
    return top;
  };
  const join = (one: string, other: string): void => {
    const [least, greater] = [root(one), root(other)].sort() as [string, string];
    if (least !== greater) parents.set(greater, least);
  };
  for (const [row, counterpart] of pairs) if (counterpart) join(bodyOf(row), counterpart);
  if (keepTogether) {
    const filled = rows.filter((row) => row[keepTogether] !== undefined && row.normalSha1 !== undefined);
    for (const members of groupBy(filled, (row) => row[keepTogether]).values()) {
      for (const row of members) join(bodyOf(members[0] as Row), bodyOf(row));
    }
  }
  return root;
}

function bodyOf({ normalSha1, sha256 }: Row): string {
  return normalSha1 ?? sha256;
}
