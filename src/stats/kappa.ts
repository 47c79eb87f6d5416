import { groupBy, sum } from './describe.js';

export interface Agreement {
  n: number;
  /** The share of items with equal ratings. Null without items, as are the others. */
  agreement: number | null;
  /** The agreement expected from each rater's own rates. */
  chance: number | null;
  /** Null too when both raters gave one and the same rating throughout. */
  kappa: number | null;
}

/** Cohen's kappa of two raters, for any number of categories. */
export function cohensKappa<Rating>(ratings: readonly (readonly [Rating, Rating])[]): Agreement {
  const n = ratings.length;
  if (n === 0) return { n, agreement: null, chance: null, kappa: null };
  const agreement = ratings.filter(([first, second]) => first === second).length / n;
  const bySecond = groupBy(ratings, ([, second]) => second);
  const products = [...groupBy(ratings, ([first]) => first)].map(
    ([rating, items]) => items.length * (bySecond.get(rating)?.length ?? 0),
  );
  const chance = sum(products) / n ** 2;
  return { n, agreement, chance, kappa: chance === 1 ? null : (agreement - chance) / (1 - chance) };
}
