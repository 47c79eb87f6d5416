import type { SummarizedFile } from '../candidates.js';
import { type HashTable, hashTable, lookUp } from '../scan/hash-counts.js';
import type { Question } from './question.js';
import { rarity, type TreeIndex } from './tree-index.js';

/** How well each file of the tree matches a question. */
export type Matches = Record<
  'words' | 'density' | 'coverage' | 'sinks' | 'sinkKinds' | 'guards' | 'name' | 'folder',
  Float64Array
>;

// BM25's saturation, with a file of 200 lines as the usual one.
const SATURATION = 2;
const LENGTH_WEIGHT = 0.5;
const USUAL_LINES = 200;

export function retrieve(index: TreeIndex, question: Question): Matches {
  const { files, postings } = index;
  const column = (): Float64Array => new Float64Array(files.length);
  const [words, density, coverage] = [column(), column(), column()];
  const [sinks, sinkKinds, guards] = [column(), column(), column()];
  const add = (values: Float64Array, at: number, value: number): void => {
    values[at] = (values[at] as number) + value;
  };
  const sinkLists = Object.values(question.sinks);
  for (let term = 0; term < postings.length; term++) {
    const posting = postings[term] as Int32Array;
    const asWord = question.words[term] as number;
    const asGuard = question.guards[term] as number;
    if (posting.length === 0 || !(asWord || asGuard || sinkLists.some((weights) => weights[term]))) continue;
    const weight = rarity(index, term);
    for (let place = 0; place < posting.length; place += 3) {
      const at = posting[place] as number;
      const lines = posting[place + 1] as number;
      const { dialect, summary } = files[at] as SummarizedFile;
      if (asWord) {
        const length = 1 - LENGTH_WEIGHT + (LENGTH_WEIGHT * summary.measures.lines) / USUAL_LINES;
        add(words, at, (asWord * weight * lines) / (lines + SATURATION * length));
        add(density, at, (asWord * weight * lines) / (summary.measures.lines + 30));
        add(coverage, at, asWord * weight * Math.log1p(lines));
      }
      if (asGuard) add(guards, at, asGuard * weight * Math.log1p(lines));
      const asSink = question.sinks[dialect][term] as number;
      if (asSink) {
        add(sinks, at, asSink * weight * Math.log1p(posting[place + 2] as number));
        add(sinkKinds, at, asSink);
      }
    }
  }
  const inPath = (hashes: number[]): number =>
    hashes.reduce((total, hash) => total + (question.pathWords.get(hash) ?? 0), 0);
  const name = column().map((_, at) => inPath(index.nameWords[at] as number[]));
  const folder = column().map((_, at) => inPath(index.folderWords[at] as number[]));
  return { words, density, coverage, sinks, sinkKinds, guards, name, folder };
}

/** How well each of some files matches the words of a title. A word that most of them hold tells little. */
export function matchTitle(files: readonly SummarizedFile[], title: ReadonlySet<number>): number[] {
  const holders = new Map<number, number>();
  const wanted = hashTable(new Map([...title].map((word) => [word, 1])));
  const found = files.map(({ summary }) => wordsAmong(summary.words, wanted));
  for (const words of found)
    for (const word of words) holders.set(word >> 8, (holders.get(word >> 8) ?? 0) + 1);
  return found.map((words) =>
    words.reduce(
      (total, word) =>
        total + Math.log1p(word & 0xff) * Math.log((files.length + 1) / (holders.get(word >> 8) ?? 1)),
      0,
    ),
  );
}

function wordsAmong(words: Int32Array, wanted: HashTable): number[] {
  const found: number[] = [];
  for (let at = 0; at < words.length; at++) {
    const word = words[at] as number;
    if (lookUp(wanted, word & ~0xff) !== 0) found.push(word);
  }
  return found;
}

/** For each file, how many sinks or guards of any family it holds: code that matters to security at all. */
export function anyFamily(index: TreeIndex, terms: readonly number[]): Float64Array {
  const weights = new Float64Array(index.files.length);
  for (const term of new Set(terms)) {
    const posting = index.postings[term] ?? [];
    const weight = rarity(index, term);
    for (let place = 0; place < posting.length; place += 3) {
      const at = posting[place] as number;
      weights[at] = (weights[at] as number) + weight;
    }
  }
  return weights;
}
