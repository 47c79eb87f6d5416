import { type FileSummary, isPassive, termOf } from '../scan/file-summary.js';
import { TERM_MASK } from '../scan/vocabulary.js';

const lines = new Int32Array(TERM_MASK + 1);
const running = new Int32Array(TERM_MASK + 1);
/** The two sides of a fix share the summaries of their unchanged files. */
const counted = new WeakMap<FileSummary, number[]>();

/** For each term of a file, a triple: the term, the lines that hold it, and those of them that run. */
export function termCounts(summary: FileSummary): number[] {
  const known = counted.get(summary);
  if (known) return known;
  const { hits } = summary;
  const triples: number[] = [];
  for (let at = 0; at < hits.length; at++) {
    const hit = hits[at] as number;
    const term = termOf(hit);
    if (lines[term] === 0) triples.push(term, 0, 0);
    lines[term] = (lines[term] as number) + 1;
    if (!isPassive(hit)) running[term] = (running[term] as number) + 1;
  }
  for (let at = 0; at < triples.length; at += 3) {
    const term = triples[at] as number;
    triples[at + 1] = lines[term] as number;
    triples[at + 2] = running[term] as number;
    lines[term] = running[term] = 0;
  }
  counted.set(summary, triples);
  return triples;
}
