import pLimit from 'p-limit';
import { languageOf, rolesAmong } from '../../code/index.js';
import { readAsset } from '../../host/index.js';
import { mean, sum } from '../../stats/index.js';
import { answerWith, type Locator, type Question, type Tree } from './locator.js';

/** The median number of labels of a VLoc Bench task. */
const SUBMITTED = 3;
const READS_AT_ONCE = 32;
const BM25 = { k1: 1.2, b: 0.75 };

export function sourceFiles<File extends { path: string }>(files: readonly File[]): File[] {
  const roleOf = rolesAmong(files);
  return files.filter(({ path }) => languageOf(path) && roleOf(path) === 'source');
}

/** The trivial baseline: the largest source files, whatever the weakness. */
export function largestFiles(files: Tree['files']): string[] {
  return largestOf(sourceFiles(files));
}

export function largestOf(source: Tree['files']): string[] {
  return best(source.map(({ path, size }) => ({ path, score: size })));
}

/** The source files that best match the words of the weakness's description, by BM25. */
async function bm25Files(tree: Pick<Tree, 'files' | 'read'>, { weaknesses }: Question): Promise<string[]> {
  const stems = stemsOf(weaknesses.join(' '));
  if (stems.length === 0) return [];
  const pattern = new RegExp(stems.join('|'), 'gi');
  const documents = await pLimit(READS_AT_ONCE).map(sourceFiles(tree.files), async ({ path, size }) => {
    const text = `${path}\n${(await tree.read(path)).toString('latin1')}`;
    return { path, size, counts: countAtWordStarts(text, pattern) };
  });
  const meanSize = mean(documents.map(({ size }) => size)) || 1;
  const weights = stems.map((stem) => {
    const holding = documents.filter(({ counts }) => counts.has(stem)).length;
    return { stem, weight: Math.log(1 + (documents.length - holding + 0.5) / (holding + 0.5)) };
  });
  const scored = documents.map(({ path, size, counts }) => {
    const damping = BM25.k1 * (1 - BM25.b + (BM25.b * size) / meanSize);
    const terms = weights.map(({ stem, weight }) => {
      const count = counts.get(stem) ?? 0;
      return (weight * count * (BM25.k1 + 1)) / (count + damping);
    });
    return { path, score: sum(terms) };
  });
  return best(scored.filter(({ score }) => score > 0));
}

/** Longest first, so that a pattern of them takes the longest match. */
function stemsOf(text: string): string[] {
  const stopWords = new Set(readAsset('locate/stop-words.txt').split(/\s+/));
  const words = (text.toLowerCase().match(/[a-z]{3,}/g) ?? []).filter((word) => !stopWords.has(word));
  const stems = words.map((word) =>
    word.replace(/(?<=.{4})(ations?|ions?|ing|ate[ds]?|ed|es|ly|al|e|(?<!s)s)$/, ''),
  );
  return [...new Set(stems)].sort((a, b) => b.length - a.length);
}

/** A word starts after a non-letter, or at a capital inside an identifier such as `joinPath`. */
function countAtWordStarts(text: string, pattern: RegExp): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { 0: match, index } of text.matchAll(pattern)) {
    if (/^([a-zA-Z][a-z]|[A-Z]{3})/.test(text.charAt(index - 1) + match)) continue;
    const stem = match.toLowerCase();
    counts.set(stem, (counts.get(stem) ?? 0) + 1);
  }
  return counts;
}

function best(scored: { path: string; score: number }[]): string[] {
  return scored
    .sort((a, b) => b.score - a.score || (a.path < b.path ? -1 : 1))
    .slice(0, SUBMITTED)
    .map(({ path }) => path);
}

const CHOOSERS = {
  largest: async (tree: Tree) => largestFiles(tree.files),
  bm25: bm25Files,
  abstain: async () => [],
};

export function baselineLocator(name: keyof typeof CHOOSERS): Locator {
  return {
    confined: true,
    answer: (tree, questions) =>
      pLimit(1).map(questions, async (question) =>
        answerWith((await CHOOSERS[name](tree, question)).map((path) => ({ path }))),
      ),
  };
}
