import { sum } from '../../stats/index.js';
import type { FamilyWeights } from '../knowledge/families-of.js';
import { lexicon } from '../knowledge/lexicon.js';
import { type Columns, pick, softmax, topIndexes } from '../signals/columns.js';
import type { Shortlist } from '../signals/shortlist.js';
import { type LinearModel, logistic, scoreRows } from './linear.js';
import { bestCount, chanceOfChange } from './submission.js';
import type { Weights } from './weights.js';

// The steps from a shortlist to an answer. Training runs these same functions.

const FINALISTS = 50;

type Listed = Omit<Shortlist, 'passages'>;

/** The best files by their places in the shortlist, best first. The whole shortlist's shares sum to 1. */
export interface Finalists {
  places: number[];
  shares: number[];
}

export function finalistsOf(shortlist: Listed, model: LinearModel): Finalists {
  const shares = softmax(scoreRows(model, shortlist.columns, shortlist.files.length));
  const places = topIndexes(shares, FINALISTS);
  return { places, shares: pick(shares, places) };
}

/** One row that tells patched code from vulnerable code: how well the best files guard their sinks. */
export function stateSignals(
  { columns }: Listed,
  { places, shares }: Finalists,
  families: FamilyWeights,
): Columns {
  const best = shares.slice(0, 3);
  const having = (name: string): number =>
    sum(best.filter((_, at) => columns[name]?.[places[at] as number])) / (sum(best) || 1);
  const guarded = (having('guards.weight') + having('guards.guarded')) / 2;
  const row: Columns = { guarded: [guarded], unguarded: [having('guards.unguarded')] };
  for (const family of lexicon().families) {
    const weight = families.find(([other]) => other === family)?.[1] ?? 0;
    row[`${family.name}.asked`] = [weight];
    row[`${family.name}.guarded`] = [weight * guarded];
  }
  return row;
}

export interface Decision {
  places: number[];
  /** For each finalist, the chance that the fix changes it. */
  scores: number[];
  /** How many of the first to submit. */
  count: number;
  /** The chance that the code is unpatched and that a submitted file is one that its fix will change. */
  confidence: number;
}

export function decide(
  shortlist: Listed,
  families: FamilyWeights,
  { rank, widths, state }: Weights,
): Decision {
  const finalists = finalistsOf(shortlist, rank);
  const { places, shares } = finalists;
  const count = bestCount(shares, widths);
  const unpatched = logistic(scoreRows(state, stateSignals(shortlist, finalists, families), 1)[0] as number);
  return {
    places,
    scores: shares.map((share) => chanceOfChange(share, widths)),
    count,
    confidence: unpatched * chanceOfChange(sum(shares.slice(0, count)), widths),
  };
}
