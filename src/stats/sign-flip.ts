import type { ClusteredValue } from './bootstrap.js';
import { groupBy, sum } from './describe.js';
import { seededRandom } from './seeded-random.js';

const EXACT_CLUSTERS = 14;
const DRAWS = 2 ** EXACT_CLUSTERS;

/**
 * The chance of a total this far in its own direction, were each cluster's paired difference as likely to
 * have the other sign. Unlike the bootstrap it holds its level with few clusters.
 */
export function signFlipPValue(differences: readonly ClusteredValue[]): number {
  const totals = [...groupBy(differences, ({ cluster }) => cluster).values()]
    .map((members) => sum(members.map(({ value }) => value)))
    .filter((total) => Math.abs(total) > 1e-12)
    .sort((a, b) => a - b);
  const observed = Math.abs(sum(totals)) - 1e-9;
  const exact = totals.length <= EXACT_CLUSTERS;
  const draws = exact ? 2 ** totals.length : DRAWS;
  const random = seededRandom(1);
  let asFar = 0;
  for (let draw = 0; draw < draws; draw++) {
    let total = 0;
    for (let index = 0; index < totals.length; index++) {
      const flipped = exact ? (draw >> index) & 1 : random() < 0.5;
      total += (flipped ? -1 : 1) * (totals[index] as number);
    }
    if (total >= observed) asFar++;
  }
  return exact ? asFar / draws : (asFar + 1) / (draws + 1);
}
