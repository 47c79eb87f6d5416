import { groupBy } from '../stats/index.js';
import type { Candidate } from './candidate.js';
import type { Sources } from './sources.js';

/** A file is worth reading if it has this share of the best score for its weakness. */
const CLOSE_TO_BEST = 0.9;
const NOT_THE_PRODUCT = ['example', 'generated', 'config'];
/** The ranker looks for faulty checks among the checks. Unasked, that would report every guard that a fix adds. */
const IS_A_CHECK = /^input handling: (startsWith|strings\.HasPrefix|validate|isValid|normalize)/i;

/** Of the presumed candidates, keeps the likeliest for each weakness and all where input meets no guard. */
export function worthReading(candidates: Candidate[], { own, roleOf }: Sources): Candidate[] {
  const isAside = (path: string): boolean => own.length > 0 && NOT_THE_PRODUCT.includes(roleOf(path));
  const inProduct = candidates.filter(
    ({ isPresumed, path, lines }) =>
      !isPresumed || !(isAside(path) || IS_A_CHECK.test(lines?.[0]?.reason ?? '')),
  );
  return [...groupBy(inProduct, ({ cwe }) => cwe).values()].flatMap((rivals) => {
    const best = Math.max(...rivals.map(({ score }) => score));
    return rivals.filter(
      ({ isPresumed, score, sinkLines = [] }) =>
        !isPresumed ||
        score >= CLOSE_TO_BEST * best ||
        sinkLines.some(({ hasInput, hasGuard }) => hasInput && !hasGuard),
    );
  });
}

/**
 * Makes one candidate of presumed weaknesses that look alike in code, such as CWE-400 and CWE-770. It goes
 * by the lowest number, since their scores trade places at the least edit.
 */
export function foldWeaknesses(candidates: Candidate[]): Candidate[] {
  const likeness = ({ isPresumed, cwe, path, lines }: Candidate): string =>
    JSON.stringify([path, isPresumed ? lines?.[0] : cwe]);
  return [...groupBy(candidates, likeness).values()].map((alike) => {
    const sorted = alike.toSorted((a, b) => a.cwe.localeCompare(b.cwe, 'en', { numeric: true }));
    const [first, ...others] = sorted as [Candidate, ...Candidate[]];
    return {
      ...first,
      score: Math.max(...alike.map(({ score }) => score)),
      otherCwes: others.map(({ cwe }) => cwe),
      copies: [...new Set(alike.flatMap(({ copies }) => copies))],
    };
  });
}
