import type { HashTable } from './hash-counts.js';

/** Languages that share their sinks and the way they write comments and strings. */
export const DIALECTS = ['go', 'java', 'javascript', 'python', 'rust', 'c', 'php', 'ruby'] as const;
export type Dialect = (typeof DIALECTS)[number];

/** Shapes of code that no single token shows. The lexicon names them with `@`; these are their term ids. */
export const PATTERN = {
  function: 1,
  recursion: 2,
  'endless-loop': 3,
  slice: 4,
  'type-assertion': 5,
  'sized-allocation': 6,
  'keyed-write': 7,
  'keyed-descent': 8,
  'logged-secret': 9,
  'secret-comparison': 10,
  'open-mode': 11,
  'private-mode': 12,
  'built-query': 13,
  'built-markup': 14,
  'parent-folder': 15,
  'end-of-options': 16,
  'line-break': 17,
  'proto-key': 18,
  'backtracking-regex': 19,
  'nested-regex': 20,
} as const;

/** What a token says about its line, as bits. */
export const CUE = {
  branch: 1 << 0,
  loop: 1 << 1,
  true: 1 << 2,
  function: 1 << 3,
  type: 1 << 4,
  variable: 1 << 5,
  modifier: 1 << 6,
  import: 1 << 7,
  new: 1 << 8,
  make: 1 << 9,
  self: 1 << 10,
  query: 1 << 11,
  log: 1 << 12,
  secret: 1 << 13,
  equals: 1 << 14,
  generated: 1 << 15,
  test: 1 << 16,
} as const;

/** A table's value holds a term's id, 0 for a mere cue, and above it the cue bits. */
export const TERM_BITS = 12;
export const TERM_MASK = (1 << TERM_BITS) - 1;

/** The lexicon as the scanner needs it. */
export type Vocabulary = Record<Dialect, HashTable>;
