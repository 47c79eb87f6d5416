import { isUtf8 } from 'node:buffer';
import type { FileChange } from './changed-files.js';
import type { Fix } from './fix.js';
import { type FileVersions, findRenames } from './parse-fix.js';

/** A changed file's text is empty on the side that has no such file. */
export interface ReadChange extends FileChange, Pick<FileVersions, 'before' | 'after'> {
  bytes: { before?: Buffer; after?: Buffer };
  /** For an added source file: the deleted one that it continues, with or without edits. */
  renamedFrom?: string;
}

/** Text that is spliced and written back must keep every byte, which Latin-1 does for any file. */
export function encodingOf(...contents: (Buffer | undefined)[]): BufferEncoding {
  return contents.every((content) => content === undefined || isUtf8(content)) ? 'utf8' : 'latin1';
}

/** Both sides of each changed file, links aside. `missing` has the paths whose content the clone lacks. */
export async function readChanges(fix: Fix): Promise<{ changes: ReadChange[]; missing: string[] }> {
  const changes: ReadChange[] = [];
  const missing: string[] = [];
  for (const change of fix.changes) {
    const { path, modes } = change;
    if (modes.before === 'symlink' || modes.after === 'symlink') continue;
    const before = modes.before && (await fix.before.read(path));
    const after = modes.after && (await fix.after.read(path));
    if ((modes.before && !before) || (modes.after && !after)) {
      missing.push(path);
      continue;
    }
    const textOf = (content?: Buffer): string => content?.toString(encodingOf(before, after)) ?? '';
    changes.push({ ...change, bytes: { before, after }, before: textOf(before), after: textOf(after) });
  }
  const renames = findRenames(
    changes.filter(({ type }) => type === 'deleted'),
    changes.filter(({ type }) => type === 'added'),
  );
  for (const change of changes) change.renamedFrom = renames.get(change.path);
  return { changes, missing };
}
