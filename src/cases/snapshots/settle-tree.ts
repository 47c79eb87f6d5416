import { readFileSync } from 'node:fs';
import { InputError } from '../../errors/index.js';
import { sha256 } from '../../host/index.js';
import type { Snapshot, SnapshotFile } from '../case.js';
import { blobPath } from './blobs.js';
import { followLink } from './follow-link.js';
import { foldersOf } from './write-tree.js';

const KERNEL_HOPS = 40;
const SURROGATE = /[\ud800-\udfff]/;

/** What of a source's files becomes its snapshot: no history, and no link that leads outside. */
export function settleTree(
  entries: readonly SnapshotFile[],
  where: string,
  targetOf: (link: SnapshotFile) => Buffer = (link) => readFileSync(blobPath(link)),
): Pick<Snapshot, 'digest' | 'files' | 'escapingLinks'> {
  const byPath = new Map(
    entries.filter(({ path }) => !/(^|\/)\.git(\/|$)/i.test(path)).map((file) => [file.path, file]),
  );
  const sorted = inByteOrder([...byPath.values()]);

  for (const folder of foldersOf(sorted)) {
    const file = byPath.get(folder);
    if (file === undefined) continue;
    const what =
      file.mode === 'symlink' ? 'a symlink, through which entries could land outside the tree' : 'a file';
    throw new InputError(`${where}: ${folder} is both a folder and ${what}`);
  }

  const links = sorted.filter(({ mode }) => mode === 'symlink');
  const targets = new Map(links.map((link) => [link.path, targetOf(link).toString()]));
  const escaping = new Set(
    links.filter(({ path }) => followLink(path, targets, KERNEL_HOPS).type === 'outside'),
  );
  const files = sorted.filter((file) => !escaping.has(file));
  return {
    digest: sha256(files.map(({ mode, id, path }) => `${mode} ${id} ${path}\0`).join('')),
    files,
    escapingLinks: [...escaping].map(({ path }) => path),
  };
}

function inByteOrder(files: SnapshotFile[]): SnapshotFile[] {
  // JavaScript's own order, which is far quicker, differs from that of UTF-8 only at surrogates.
  if (!files.some(({ path }) => SURROGATE.test(path)))
    return files.sort((a, b) => (a.path < b.path ? -1 : 1));
  return files
    .map((file) => ({ file, bytes: Buffer.from(file.path) }))
    .sort((a, b) => Buffer.compare(a.bytes, b.bytes))
    .map(({ file }) => file);
}
