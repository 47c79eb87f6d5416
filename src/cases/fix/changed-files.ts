import type { SnapshotFile } from '../case.js';

export interface FileChange {
  path: string;
  type: 'added' | 'modified' | 'deleted';
  /** For an added or deleted path: the same content stands under another path on the other side. */
  renamed: boolean;
  /** Left out on the side that has no such file. */
  modes: { before?: SnapshotFile['mode']; after?: SnapshotFile['mode'] };
}

export interface Listing {
  files: Omit<SnapshotFile, 'size'>[];
  missing: string[];
}

/** Paths whose content differs, sorted. One that is listed as missing cannot be compared and is left out. */
export function changedFiles(before: Listing, after: Listing): FileChange[] {
  const unknown = new Set([...before.missing, ...after.missing]);
  const [old, current] = [byPath(before), byPath(after)];
  const paths = [
    ...before.files.filter(({ path, id }) => current.get(path)?.id !== id),
    ...after.files.filter(({ path }) => !old.has(path)),
  ]
    .map(({ path }) => path)
    .filter((path) => !unknown.has(path))
    .sort();
  const deletedIds = new Set(paths.flatMap((path) => (current.has(path) ? [] : old.get(path)?.id)));
  const addedIds = new Set(paths.flatMap((path) => (old.has(path) ? [] : current.get(path)?.id)));
  return paths.map((path) => {
    const [from, to] = [old.get(path), current.get(path)];
    const modes = { before: from?.mode, after: to?.mode };
    if (!to) return { path, type: 'deleted', renamed: addedIds.has(from?.id), modes };
    if (!from) return { path, type: 'added', renamed: deletedIds.has(to.id), modes };
    return { path, type: 'modified', renamed: false, modes };
  });
}

function byPath({ files }: Listing): Map<string, Listing['files'][number]> {
  return new Map(files.map((file) => [file.path, file]));
}
