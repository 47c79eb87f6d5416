import type { SummarizedFile } from '../candidates.js';
import { hashTable, lookUp } from '../scan/hash-counts.js';
import { hashOfName } from '../scan/token-hash.js';
import { moduleName } from './path-parts.js';

export interface ReferenceGraph {
  /** For each file, the files whose names it uses. */
  uses: number[][];
  /** For each file, how many use it. */
  users: Float64Array;
}

const AMBIGUOUS = -1;

/**
 * A file uses another when it mentions a name that only the other declares, or the other's own name. That
 * covers imports in every language, and also uses inside a Go or Java package, which need no import.
 */
export function referenceGraph(files: readonly SummarizedFile[]): ReferenceGraph {
  const homes = new Map<number, number>();
  const claim = (name: number, home: number): void => {
    homes.set(name, (homes.get(name) ?? home) === home ? home : AMBIGUOUS);
  };
  for (const [index, { path, dialect, summary }] of files.entries()) {
    if (dialect !== 'go') claim(hashOfName(moduleName(path)), index + 1);
    for (const name of summary.declared) claim(name, index + 1);
  }
  const table = hashTable(homes);
  const users = new Float64Array(files.length);
  const lastUser = new Int32Array(files.length).fill(-1);
  const uses = files.map(({ dialect, summary: { mentioned } }, index) => {
    const used: number[] = [];
    for (let at = 0; at < mentioned.length; at++) {
      const home = lookUp(table, mentioned[at] as number) - 1;
      if (home < 0 || home === index || lastUser[home] === index || files[home]?.dialect !== dialect)
        continue;
      lastUser[home] = index;
      users[home] = (users[home] as number) + 1;
      used.push(home);
    }
    return used;
  });
  return { uses, users };
}
