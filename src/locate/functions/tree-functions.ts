import { memoizer } from '../../host/index.js';
import { sourceFiles } from '../locators/baselines.js';
import type { Tree } from '../locators/locator.js';
import { hasFunctions, type ListedFunction, listFunctions, plainText } from './list-functions.js';

/** As many as the trivial baseline of files submits. */
export const SUBMITTED = 3;
/** A larger file is data or a bundle. It is parsed only if an answer names it. */
const LARGEST_SEARCHED = 2 ** 20;
const FILES_KEPT = 64;

/** The functions of a file. There are none for a path that the tree does not hold. */
export type FunctionsOf = (path: string) => Promise<ListedFunction[]>;

export function treeFunctions({ files, read }: Pick<Tree, 'files' | 'read'>): FunctionsOf {
  const present = new Set(files.map(({ path }) => path));
  const parsed = memoizer<ListedFunction[]>({ max: FILES_KEPT });
  return async (path) => {
    if (!present.has(path) || !hasFunctions(path)) return [];
    return parsed(path, async () => listFunctions(path, plainText((await read(path)).toString())));
  };
}

/** The trivial baseline: the largest functions of the source, whatever the weakness. */
export async function largestFunctions(files: Tree['files'], functionsOf: FunctionsOf): Promise<string[]> {
  const searched = sourceFiles(files).filter(({ size }) => size <= LARGEST_SEARCHED);
  let best: ListedFunction[] = [];
  for (const { path, size } of searched.sort((a, b) => b.size - a.size)) {
    // No function is larger than its file.
    if (size < (best[SUBMITTED - 1]?.ownSize ?? 0)) break;
    best = largestFirst([...best, ...(await functionsOf(path))]).slice(0, SUBMITTED);
  }
  return best.map(({ id }) => id);
}

/** Tests are left out. */
export function largestFirst(functions: readonly ListedFunction[]): ListedFunction[] {
  return functions
    .filter(({ isTest }) => !isTest)
    .sort((a, b) => b.ownSize - a.ownSize || (a.id < b.id ? -1 : 1));
}
