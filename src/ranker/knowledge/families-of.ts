import { findCwe, normalizeCweId } from '../../cwe/index.js';
import { type Family, lexicon } from './lexicon.js';

/** Weights that sum to 1, the heaviest first. */
export type FamilyWeights = [Family, number][];

const FALLBACK = 'validation';

/**
 * The families that a question is about. A weakness that no family lists takes after its primary parent, a
 * category after its members, and whatever is left is taken for a fault in handling input.
 */
export function familiesOf(cwes: readonly string[]): FamilyWeights {
  const { families } = lexicon();
  const weights = new Map<Family, number>();
  const spread = (id: string, weight: number, seen: readonly string[]): void => {
    const listed = families.find((family) => family.cwes.includes(id));
    const cwe = listed ? undefined : findCwe(id);
    const relatives = (cwe?.members.length ? cwe.members : (cwe?.parents.slice(0, 1) ?? [])).filter(
      (other) => !seen.includes(other),
    );
    for (const other of relatives) spread(other, weight / relatives.length, [...seen, id]);
    if (relatives.length > 0) return;
    const family = listed ?? (families.find(({ name }) => name === FALLBACK) as Family);
    weights.set(family, (weights.get(family) ?? 0) + weight);
  };
  const ids = [...new Set(cwes.map((text) => normalizeCweId(text) ?? text))].sort();
  for (const id of ids.length > 0 ? ids : ['']) spread(id, 1 / Math.max(1, ids.length), []);
  return [...weights].sort(([, a], [, b]) => b - a);
}
