import { sum } from '../../stats/index.js';
import type { LocatedFile } from '../locators/locator.js';
import { functionAt } from './list-functions.js';
import { type FunctionsOf, SUBMITTED } from './tree-functions.js';

const FILES_READ = 10;
/** The part of a file's score that goes to the lines that the ranker points at. The rest goes by size. */
const SHARE_OF_LINES = 0.5;

/** Shares each leading file's score among its functions, and gives the ids of the best. */
export async function rankFunctions(
  files: readonly LocatedFile[],
  functionsOf: FunctionsOf,
): Promise<string[]> {
  const scored: { id: string; score: number }[] = [];
  for (const { path, score = 0, lines = [] } of files.slice(0, FILES_READ)) {
    const functions = (await functionsOf(path)).filter(({ isTest }) => !isTest);
    const size = sum(functions.map(({ ownSize }) => ownSize));
    const hints = lines.flatMap(({ line }, rank) => {
      const code = functionAt(functions, line);
      return code ? { code, weight: 1 / (rank + 1) } : [];
    });
    const hinted = sum(hints.map(({ weight }) => weight));
    for (const code of functions) {
      const bySize = code.ownSize / size;
      const own = sum(hints.filter((hint) => hint.code === code).map(({ weight }) => weight));
      const byLines = hinted > 0 ? own / hinted : bySize;
      scored.push({ id: code.id, score: score * (SHARE_OF_LINES * byLines + (1 - SHARE_OF_LINES) * bySize) });
    }
  }
  return scored
    .sort((a, b) => b.score - a.score || (a.id < b.id ? -1 : 1))
    .slice(0, SUBMITTED)
    .map(({ id }) => id);
}
