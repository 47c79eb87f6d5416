import { InputError } from '../../errors/index.js';

/** VLoc Bench's largest repository is 840 MB. */
export const TREE_LIMITS = {
  bytes: 8 * 2 ** 30,
  fileBytes: 2 ** 30,
  entries: 1_000_000,
  depth: 200,
} as const;

const LEADS_OUTSIDE = /^\/|(^|\/)\.\.(\/|$)/;

/** Returns a check to call on each entry of a tree, before its content is read. */
export function entryGuard(where: string): (path: string, size: number) => void {
  let bytes = 0;
  let entries = 0;
  const refuse = (cause: string): never => {
    throw new InputError(`${where}: ${cause}`);
  };
  return (path, size) => {
    bytes += size;
    entries += 1;
    if (LEADS_OUTSIDE.test(path)) refuse(`the entry ${path} points outside its tree`);
    if (path.length >= TREE_LIMITS.depth && path.split('/').length > TREE_LIMITS.depth)
      refuse(`a path is nested past the limit of ${TREE_LIMITS.depth} folders`);
    if (size > TREE_LIMITS.fileBytes)
      refuse(`${path} is past the size limit of ${gibibytes(TREE_LIMITS.fileBytes)} a file`);
    if (bytes > TREE_LIMITS.bytes)
      refuse(`it unpacks past the size limit of ${gibibytes(TREE_LIMITS.bytes)}`);
    if (entries > TREE_LIMITS.entries) refuse(`it is past the limit of ${TREE_LIMITS.entries} entries`);
  };
}

const gibibytes = (bytes: number): string => `${bytes / 2 ** 30} GiB`;
