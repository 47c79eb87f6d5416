import { findCwe } from '../../cwe/index.js';
import { type FamilyWeights, familiesOf } from '../knowledge/families-of.js';
import { byDialect, type Family, lexicon } from '../knowledge/lexicon.js';
import { hashesOfWords } from '../scan/token-hash.js';
import type { Dialect } from '../scan/vocabulary.js';

/** What to look for. Each array gives the weight of every term, by id: 0 if it has no such role. */
export interface Question {
  families: FamilyWeights;
  words: Float32Array;
  guards: Float32Array;
  sinks: Record<Dialect, Float32Array>;
  sources: Record<Dialect, Float32Array>;
  pathWords: Map<number, number>;
  /** The hashes of the telling words in the weaknesses' own names, which set apart the members of a family. */
  titleWords: Set<number>;
}

const EMPTY_WORDS = new Set(
  hashesOfWords(`a an and or of to in on by for from with without through during before after into within not no
  the use used improper improperly incorrect insufficient missing uncontrolled unexpected special elements data`),
);

export function questionOf(cwes: readonly string[]): Question {
  const { terms, sources } = lexicon();
  const families = familiesOf(cwes);
  const heaviest = families[0]?.[1] ?? 1;
  const weigh = (termsOf: (family: Family) => readonly number[]): Float32Array => {
    const weights = new Float32Array(terms.length);
    for (const [family, weight] of families) {
      for (const term of termsOf(family))
        weights[term] = Math.max(weights[term] as number, weight / heaviest);
    }
    return weights;
  };
  return {
    families,
    titleWords: new Set(
      hashesOfWords(cwes.map((id) => findCwe(id)?.name ?? '').join(' ')).filter(
        (word) => !EMPTY_WORDS.has(word),
      ),
    ),
    words: weigh(({ words }) => words),
    guards: weigh(({ guards }) => guards),
    sinks: byDialect((dialect) => weigh(({ sinks }) => sinks[dialect])),
    sources: byDialect((dialect) => weigh(() => sources[dialect])),
    // The heaviest family comes last, so its weight is the one that stays.
    pathWords: new Map(
      families
        .toReversed()
        .flatMap(([family, weight]) =>
          [...family.pathWords].map((word) => [word, weight / heaviest] as const),
        ),
    ),
  };
}
