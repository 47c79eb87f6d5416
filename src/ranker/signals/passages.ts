import type { SummarizedFile } from '../candidates.js';
import { isPassive, lineOf, termOf } from '../scan/file-summary.js';
import { PATTERN } from '../scan/vocabulary.js';
import type { Question } from './question.js';

/** A function, or a stretch of a long one, with what it holds of a question. */
export interface Passage {
  /** Hits, in order of lines. */
  sinks: number[];
  /** The first hit of each kind, or 0. */
  guard: number;
  source: number;
  word: number;
  /** The weights of its distinct sinks, and of its distinct words. */
  sinkWeight: number;
  wordWeight: number;
}

const LONGEST_PASSAGE = 80;

const empty = (): Passage => ({ sinks: [], guard: 0, source: 0, word: 0, sinkWeight: 0, wordWeight: 0 });

/** The mark of a function follows the other hits of its first line, which belong to the function too. */
function startsFunction(hits: Int32Array, first: number): boolean {
  const line = lineOf(hits[first] as number);
  for (let at = first; at < hits.length && lineOf(hits[at] as number) === line; at++) {
    if (termOf(hits[at] as number) === PATTERN.function) return true;
  }
  return false;
}

/** The passages of a file that hold a sink or a word of the question. `rarities` weighs each term. */
export function passagesOf(file: SummarizedFile, question: Question, rarities: Float32Array): Passage[] {
  const { hits } = file.summary;
  const { words, guards } = question;
  const sinks = question.sinks[file.dialect];
  const sources = question.sources[file.dialect];
  const passages: Passage[] = [];
  const seen = new Set<number>();
  let passage = empty();
  let firstLine = 1;
  let line = 0;
  for (let at = 0; at < hits.length; at++) {
    const hit = hits[at] as number;
    const term = termOf(hit);
    const startsLine = lineOf(hit) > line;
    line = lineOf(hit);
    if (startsLine && (line - firstLine > LONGEST_PASSAGE || startsFunction(hits, at))) {
      if (seen.size > 0) {
        passages.push(passage);
        passage = empty();
        seen.clear();
      } else passage.guard = passage.source = 0;
      firstLine = line;
    }
    const runs = !isPassive(hit);
    if (runs && guards[term]) passage.guard ||= hit;
    if (runs && sources[term]) passage.source ||= hit;
    const asSink = runs ? (sinks[term] as number) : 0;
    const asWord = words[term] as number;
    if (asSink) passage.sinks.push(hit);
    if (!(asSink || asWord) || seen.has(term)) continue;
    seen.add(term);
    if (asWord && runs) passage.word ||= hit;
    passage.sinkWeight += asSink * (rarities[term] as number);
    passage.wordWeight += asWord * (rarities[term] as number);
  }
  return seen.size > 0 ? [...passages, passage] : passages;
}

/** How much a passage looks like the place of the weakness. */
export function passageWeight({ sinkWeight, wordWeight, source }: Passage): number {
  return (2 * sinkWeight + wordWeight) * (source ? 1.3 : 1);
}

export function passageSignals(passages: readonly Passage[]): Record<string, number> {
  const most = (measure: (passage: Passage) => number): number =>
    passages.reduce((best, passage) => Math.max(best, measure(passage)), 0);
  const withSinks = passages.filter(({ sinks }) => sinks.length > 0);
  return {
    'sinks.bestPassage': most(passageWeight),
    'sinks.mostInPassage': most(({ sinkWeight }) => sinkWeight),
    'sinks.passages': withSinks.length,
    'sinks.withSource': most(({ sinkWeight, source }) => (source ? sinkWeight : 0)),
    'sinks.sources': passages.filter(({ source }) => source).length,
    'guards.unguarded': most(({ sinkWeight, guard }) => (guard ? 0 : sinkWeight)),
    'guards.guarded': withSinks.filter(({ guard }) => guard).length,
    'retrieval.bestPassage': most(({ wordWeight }) => wordWeight),
  };
}
