import { languageOf } from '../../code/index.js';
import { linesOnlyIn, textOf } from './changed-lines.js';
import { type Changes, textAt } from './changes.js';

/**
 * Whether a patch adds every line that the maintainer's fix adds, apart from blank lines and indentation.
 * It is undefined for a fix that adds no line, since there is nothing to repeat.
 */
export async function repeatsFix(
  baseDir: string,
  patch: Changes,
  fix: Changes,
): Promise<boolean | undefined> {
  // Beside code, a changelog is no part of the repair.
  const code = new Map([...fix].filter(([path]) => languageOf(path) !== undefined));
  const wanted = await addedLines(baseDir, code.size > 0 ? code : fix);
  if (wanted.length === 0) return undefined;
  const added = new Set(await addedLines(baseDir, patch));
  return wanted.every((line) => added.has(line));
}

async function addedLines(baseDir: string, changes: Changes): Promise<string[]> {
  const lists = [...changes].map(async ([path, entry]) =>
    linesOnlyIn(textOf(entry), await textAt(baseDir, path)),
  );
  return (await Promise.all(lists)).flat();
}
