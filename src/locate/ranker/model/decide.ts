import { type Columns, pick, topIndexes } from '../signals/columns.js';
import type { Finalists } from '../signals/company.js';
import { type Forest, scoreRows } from './forest.js';
import { bestCount } from './submission.js';

export const logistic = (score: number): number => 1 / (1 + Math.exp(-score));

/** Where the second pass starts from: its trees only correct the first pass's odds. */
export function startingScores({ shares }: Pick<Finalists, 'shares'>): number[] {
  return shares.map((share) => Math.log(2 * share + 1e-9));
}

export interface Decision {
  /** Places in the shortlist, best first, and the probability of each. */
  places: number[];
  probabilities: number[];
  count: number;
}

export function decide(finalists: Finalists, second: Forest, unseen: number): Decision {
  const start = startingScores(finalists);
  const all = scoreRows(second, finalists.columns, start.length).map((score, at) =>
    logistic(score + (start[at] as number)),
  );
  const order = topIndexes(all, all.length);
  const probabilities = pick(all, order);
  return { places: pick(finalists.places, order), probabilities, count: bestCount(probabilities, unseen) };
}

const STATE_SIGNALS = [
  'guards.weight',
  'guards.share',
  'guards.unguarded',
  'guards.guarded',
  'sinks.passages',
  'sinks.weight',
];

/** One row that tells patched code from vulnerable code: the sinks and guards of the best file. */
export function stateSignals(columns: Columns, { places }: Decision): Columns {
  const names = [...STATE_SIGNALS, ...Object.keys(columns).filter((name) => name.startsWith('question.'))];
  return Object.fromEntries(names.map((name) => [name, pick(columns[name] ?? [], places.slice(0, 1))]));
}
