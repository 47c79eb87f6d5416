import type { SnapshotFile } from '../case.js';

export interface FileChange {
  path: string;
  type: 'added' | 'modified' | 'deleted';
  /** For an added or deleted path: the same content stands under another path on the other side. */
  renamed: boolean;
}

interface Listing {
  files: Pick<SnapshotFile, 'path' | 'id'>[];
  missing: string[];
}

/** Paths whose content differs, sorted. One that is listed as missing cannot be compared and is left out. */
export function changedFiles(before: Listing, after: Listing): FileChange[] {
  const unknown = new Set([...before.missing, ...after.missing]);
  const idsOf = ({ files }: Listing): Map<string, string> =>
    new Map(files.filter(({ path }) => !unknown.has(path)).map(({ path, id }) => [path, id]));
  const [old, current] = [idsOf(before), idsOf(after)];
  const deleted = [...old].filter(([path]) => !current.has(path));
  const added = [...current].filter(([path]) => !old.has(path));
  const modified = [...old].filter(([path, id]) => (current.get(path) ?? id) !== id);
  const deletedIds = new Set(deleted.map(([, id]) => id));
  const addedIds = new Set(added.map(([, id]) => id));
  return [
    ...deleted.map(([path, id]): FileChange => ({ path, type: 'deleted', renamed: addedIds.has(id) })),
    ...added.map(([path, id]): FileChange => ({ path, type: 'added', renamed: deletedIds.has(id) })),
    ...modified.map(([path]): FileChange => ({ path, type: 'modified', renamed: false })),
  ].sort((a, b) => (a.path < b.path ? -1 : 1));
}
