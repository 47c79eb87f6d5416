import { posix } from 'node:path';

/** The nearest folder above `path` that has one of the files `names`. The root is `.`. */
export function folderWith(names: string[], path: string, paths: readonly string[]): string | undefined {
  const folder = posix.dirname(path);
  if (names.some((name) => paths.includes(posix.join(folder, name)))) return folder;
  return folder === '.' ? undefined : folderWith(names, folder, paths);
}
