import type { FamilyWeights } from '../knowledge/families-of.js';
import { lexicon } from '../knowledge/lexicon.js';
import { type Columns, pick, topIndexes } from '../signals/columns.js';
import { companySignals } from '../signals/company.js';
import type { Shortlist } from '../signals/shortlist.js';
import { type LinearModel, logistic, scoreRows } from './linear.js';
import { bestCount, chanceOfAny } from './submission.js';
import type { Weights } from './weights.js';

// The steps from a shortlist to an answer. Training runs these same functions, one model at a time.

const FINALISTS = 50;

type Listed = Omit<Shortlist, 'passages'>;

/** Files by their places in the shortlist, each with a score. */
export interface Scored {
  places: number[];
  scores: number[];
}

export function firstPass(shortlist: Listed, model: LinearModel): Scored {
  const scores = scoreRows(model, shortlist.columns, shortlist.files.length);
  const places = topIndexes(scores, FINALISTS);
  return { places, scores: pick(scores, places) };
}

/** The finalists best first, with probabilities for scores. */
export function secondPass(shortlist: Listed, { places, scores }: Scored, model: LinearModel): Scored {
  const probabilities = scoreRows(model, companySignals(shortlist, places, scores), places.length).map(
    logistic,
  );
  const order = topIndexes(probabilities, places.length);
  return { places: pick(places, order), scores: pick(probabilities, order) };
}

/** One row that tells patched code from vulnerable code: how well the best files guard their sinks. */
export function stateSignals(
  { columns }: Listed,
  { places, scores }: Scored,
  families: FamilyWeights,
): Columns {
  const best = scores.slice(0, 3);
  const total = best.reduce((sum, score) => sum + score, 0);
  const share = (name: string): number =>
    best.reduce((sum, score, at) => sum + (columns[name]?.[places[at] as number] ? score / total : 0), 0);
  const guarded = (share('guards.weight') + share('guards.guarded')) / 2;
  const row: Columns = { guarded: [guarded], unguarded: [share('guards.unguarded')] };
  for (const family of lexicon().families) {
    const weight = families.find(([other]) => other === family)?.[1] ?? 0;
    row[`${family.name}.asked`] = [weight];
    row[`${family.name}.guarded`] = [weight * guarded];
  }
  return row;
}

export interface Decision extends Scored {
  /** How many of the first to submit. */
  count: number;
  /** The chance that the code is unpatched and that a submitted file is one that its fix will change. */
  confidence: number;
}

export function conclude(
  shortlist: Listed,
  ranked: Scored,
  families: FamilyWeights,
  state: LinearModel,
): Decision {
  const count = bestCount(ranked.scores);
  const unpatched = logistic(scoreRows(state, stateSignals(shortlist, ranked, families), 1)[0] as number);
  return { ...ranked, count, confidence: unpatched * chanceOfAny(ranked.scores.slice(0, count)) };
}

export function decide(shortlist: Listed, families: FamilyWeights, weights: Weights): Decision {
  const finalists = firstPass(shortlist, weights.first);
  return conclude(shortlist, secondPass(shortlist, finalists, weights.second), families, weights.state);
}
