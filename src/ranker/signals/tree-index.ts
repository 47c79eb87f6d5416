import { languageOf, pathRole } from '../../code/index.js';
import type { SummarizedFile } from '../candidates.js';
import { lexicon } from '../knowledge/lexicon.js';
import { hashesOfWords } from '../scan/token-hash.js';
import type { TreeFile } from '../types.js';
import { folderOf, moduleName, subjectOf } from './path-parts.js';
import { type ReferenceGraph, referenceGraph } from './reference-graph.js';
import { termCounts } from './term-counts.js';

/** What every question about one tree shares. Files are known by their place in `files`. */
export interface TreeIndex {
  files: readonly SummarizedFile[];
  /** For each term, triples of a file, the lines that hold the term, and those of them that run. */
  postings: Int32Array[];
  graph: ReferenceGraph;
  /** For each file, the files of its folder, itself included. Siblings share one array. */
  siblings: number[][];
  nameWords: number[][];
  folderWords: number[][];
  /** The size of the tests that are named after each subject. */
  testBytes: Map<string, number>;
}

export function indexTree(files: readonly SummarizedFile[], allFiles: readonly TreeFile[]): TreeIndex {
  const folders = new Map<string, { members: number[]; words: number[] }>();
  const homes = files.map(({ path }, index) => {
    const name = folderOf(path);
    const folder = folders.get(name) ?? { members: [], words: hashesOfWords(name) };
    folders.set(name, folder);
    folder.members.push(index);
    return folder;
  });
  const testBytes = new Map<string, number>();
  const candidates = new Set(files.map(({ path }) => path));
  for (const { path, size } of allFiles) {
    if (candidates.has(path) || !languageOf(path) || pathRole(path) !== 'test') continue;
    const subject = subjectOf(path);
    testBytes.set(subject, (testBytes.get(subject) ?? 0) + size);
  }
  return {
    files,
    postings: postingsOf(files),
    graph: referenceGraph(files),
    siblings: homes.map(({ members }) => members),
    nameWords: files.map(({ path }) => hashesOfWords(moduleName(path))),
    folderWords: homes.map(({ words }) => words),
    testBytes,
  };
}

function postingsOf(files: readonly SummarizedFile[]): Int32Array[] {
  const counts = files.map(({ summary }) => termCounts(summary));
  const sizes = new Int32Array(lexicon().terms.length);
  for (const triples of counts) {
    for (let at = 0; at < triples.length; at += 3) {
      const term = triples[at] as number;
      sizes[term] = (sizes[term] as number) + 3;
    }
  }
  const all = new Int32Array(sizes.reduce((total, size) => total + size, 0));
  const free = new Int32Array(sizes.length);
  let end = 0;
  const postings = Array.from(sizes, (size, term) => {
    free[term] = end;
    end += size;
    return all.subarray(end - size, end);
  });
  counts.forEach((triples, index) => {
    for (let at = 0; at < triples.length; at += 3) {
      const term = triples[at] as number;
      const place = free[term] as number;
      free[term] = place + 3;
      all[place] = index;
      all[place + 1] = triples[at + 1] as number;
      all[place + 2] = triples[at + 2] as number;
    }
  });
  return postings;
}

/** How much a term tells in this tree: little if most files hold it. */
export function rarity({ files, postings }: TreeIndex, term: number): number {
  const holders = (postings[term]?.length ?? 0) / 3;
  return Math.log(1 + (files.length + 5) / (holders + 1)) / Math.log(files.length + 6);
}
