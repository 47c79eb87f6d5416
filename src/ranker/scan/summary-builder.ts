import { type FileSummary, hitAt, LAST_LINE, MEASURES, type Measures } from './file-summary.js';
import { HashCounts, type HashTable, lookUp } from './hash-counts.js';
import { wordEnd, wordHash } from './token-hash.js';
import { TERM_BITS, TERM_MASK } from './vocabulary.js';

const MOST_WORDS = 4000;
const MOST_NAMES = 4000;
const MOST_HITS = 30_000;

const words = new HashCounts(MOST_WORDS);
const declared = new HashCounts(MOST_NAMES);
const mentioned = new HashCounts(MOST_NAMES);
const hits = new Int32Array(MOST_HITS);
const lastLineOfTerm = new Int32Array(TERM_MASK + 1);
const NO_MEASURES = Object.fromEntries(MEASURES.map((measure) => [measure, 0])) as Measures;

/** Gathers one file's summary. Builders share their buffers, so each must finish before the next starts. */
export class SummaryBuilder {
  readonly measures = { ...NO_MEASURES };
  line = 1;
  passive = false;
  private hitCount = 0;

  constructor(private readonly terms: HashTable) {
    lastLineOfTerm.fill(0);
  }

  /** A term counts once a line. */
  hit(term: number): void {
    if (term === 0 || lastLineOfTerm[term] === this.line) return;
    if (this.hitCount === MOST_HITS || this.line > LAST_LINE) return;
    lastLineOfTerm[term] = this.line;
    hits[this.hitCount++] = hitAt(this.line, term, this.passive);
  }

  /** Records the term with this hash, if there is one, and gives its cues. */
  match(hash: number): number {
    const entry = lookUp(this.terms, hash);
    if (entry !== 0) this.hit(entry & TERM_MASK);
    return entry >> TERM_BITS;
  }

  /** Counts and matches each word of an identifier, and gives their cues. */
  matchWords(bytes: Uint8Array, from: number, to: number): number {
    let cues = 0;
    for (let start = from; start < to; ) {
      const end = wordEnd(bytes, start, to);
      if (end - start > 1) {
        const hash = wordHash(bytes, start, end);
        words.add(hash);
        cues |= this.match(hash);
      }
      start = end > start ? end : start + 1;
    }
    return cues;
  }

  declare(name: number): void {
    declared.add(name);
  }

  mention(name: number): void {
    mentioned.add(name);
  }

  finish(): FileSummary {
    this.measures.lines = this.line;
    return {
      measures: this.measures,
      words: words.take(0xff),
      hits: hits.slice(0, this.hitCount),
      declared: declared.take(0),
      mentioned: mentioned.take(0),
    };
  }
}
