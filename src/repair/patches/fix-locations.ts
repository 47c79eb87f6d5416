import { changedFunctions, languageOf } from '../../code/index.js';
import type { FixLocation } from '../tasks/meta.js';
import { textOf } from './changed-lines.js';
import { type Changes, readEntry } from './changes.js';

/** The files of the vulnerable tree that a fix changes, with the functions that it changes there. */
export async function fixLocations(baseDir: string, fix: Changes): Promise<FixLocation[]> {
  const locations: FixLocation[] = [];
  for (const [file, after] of fix) {
    const before = await readEntry(baseDir, file);
    if (!before) continue;
    const changed = await changedFunctions(file, textOf(before), textOf(after));
    locations.push({
      file,
      functions: [...new Set(changed.flatMap((pair) => pair.before?.qualifiedName ?? []))],
    });
  }
  // Beside code, a changelog is no place of the fault. Alone, a template or a data file is.
  const code = locations.filter(({ file }) => languageOf(file) !== undefined);
  return code.length > 0 ? code : locations;
}
