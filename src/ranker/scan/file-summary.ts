import { TERM_BITS, TERM_MASK } from './vocabulary.js';

export const MEASURES = [
  'lines',
  'codeLines',
  'codeBytes',
  'commentBytes',
  'stringBytes',
  'longestLine',
  'branches',
  'loops',
  'functions',
  'types',
  'imports',
  'calls',
  'indexings',
  'comparisons',
  'numbers',
  'strings',
  'deepestNesting',
  'generatedNote',
] as const;
export type Measures = Record<(typeof MEASURES)[number], number>;

/** All that the ranker knows of a file's content. It depends on no path and no question, so it is cached. */
export interface FileSummary {
  measures: Measures;
  /** The hash of each distinct word, with its count in the low byte. */
  words: Int32Array;
  /** Each occurrence of a term of the lexicon, in order of lines. */
  hits: Int32Array;
  /** The hashes of the names that the file declares, and of all that it mentions. */
  declared: Int32Array;
  mentioned: Int32Array;
}

const PASSIVE = 1 << TERM_BITS;
const LINE_SHIFT = TERM_BITS + 1;
export const LAST_LINE = 2 ** (31 - LINE_SHIFT) - 1;

/** A passive hit stands in a comment or an import, where nothing runs. */
export const hitAt = (line: number, term: number, passive: boolean): number =>
  (line << LINE_SHIFT) | (passive ? PASSIVE : 0) | term;
export const lineOf = (hit: number): number => hit >> LINE_SHIFT;
export const termOf = (hit: number): number => hit & TERM_MASK;
export const isPassive = (hit: number): boolean => (hit & PASSIVE) !== 0;

const LISTS = ['words', 'hits', 'declared', 'mentioned'] as const;

/** One array: the measures, then each list after its length. */
export function encodeSummary(summary: FileSummary): Int32Array<ArrayBuffer> {
  const size = LISTS.reduce((total, list) => total + 1 + summary[list].length, MEASURES.length as number);
  const encoded = new Int32Array(size);
  let at = 0;
  for (const measure of MEASURES) encoded[at++] = summary.measures[measure];
  for (const list of LISTS) {
    encoded[at++] = summary[list].length;
    encoded.set(summary[list], at);
    at += summary[list].length;
  }
  return encoded;
}

export function decodeSummary(encoded: Int32Array): FileSummary {
  const measures = {} as Measures;
  let at = 0;
  for (const measure of MEASURES) measures[measure] = encoded[at++] as number;
  const next = (): Int32Array => {
    const start = at + 1;
    at = start + (encoded[at] as number);
    return encoded.subarray(start, at);
  };
  return { measures, words: next(), hits: next(), declared: next(), mentioned: next() };
}
