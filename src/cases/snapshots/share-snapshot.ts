import { closeSync, existsSync, openSync, readSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { InputError } from '../../errors/index.js';
import { cacheDir, parseJson, withTempDir, writeAtomic } from '../../host/index.js';
import type { Snapshot, SnapshotFile } from '../case.js';
import { storeFile } from './blobs.js';
import { keepSnapshot } from './cache/claims.js';
import { settleTree } from './settle-tree.js';
import { entryGuard, TREE_LIMITS } from './tree-limits.js';
import { contentIn, despitePruning, eachFile, linkTree } from './write-tree.js';

const LENGTH_BYTES = 4;

const listingSchema = z.array(
  z.object({
    path: z.string(),
    size: z.int().nonnegative(),
    mode: z.enum(['file', 'executable', 'symlink']),
  }),
);

/** A snapshot as bytes: the length of its listing, the listing as JSON, and each file's content in turn. */
export function* packSnapshot({ dir, files }: Pick<Snapshot, 'dir' | 'files'>): Generator<Buffer> {
  const listing = Buffer.from(JSON.stringify(files.map(({ path, size, mode }) => ({ path, size, mode }))));
  const length = Buffer.alloc(LENGTH_BYTES);
  length.writeUInt32BE(listing.length);
  yield Buffer.concat([length, listing]);
  for (const file of files) yield contentIn(dir, file);
}

/**
 * The snapshot with this digest, from the cache or else from the packed file that `download` writes.
 * It is cached by content alone, so what another machine sends can never pass for a commit or a release.
 */
export async function receiveSnapshot(
  digest: string,
  download: (path: string) => Promise<void>,
): Promise<Pick<Snapshot, 'dir' | 'digest' | 'files'>> {
  if (!/^[0-9a-f]{64}$/.test(digest)) throw new InputError(`"${digest}" is not the digest of a snapshot`);
  const dir = cacheDir('snapshots', digest, 'tree');
  const listingPath = cacheDir('snapshots', digest, 'files.json');
  await keepSnapshot(digest);
  if (existsSync(dir)) {
    const files = await readFile(listingPath, 'utf8')
      .then((text) => JSON.parse(text) as SnapshotFile[])
      .catch(() => undefined);
    if (files) return { dir, digest, files };
  }
  const files = await withTempDir(async (temp) => {
    const packed = join(temp, 'snapshot');
    await download(packed);
    const where = `the snapshot ${digest.slice(0, 12)}`;
    return despitePruning(async () => {
      const tree = settleTree(await unpack(packed, where), where);
      if (tree.digest !== digest) throw new InputError(`hash mismatch: ${where} arrived as ${tree.digest}`);
      await linkTree(dir, tree.files);
      return tree.files;
    });
  });
  await writeAtomic(listingPath, JSON.stringify(files));
  return { dir, digest, files };
}

async function unpack(packed: string, where: string): Promise<SnapshotFile[]> {
  const descriptor = openSync(packed, 'r');
  const next = (size: number): Buffer => {
    const bytes = Buffer.allocUnsafe(Math.min(size, TREE_LIMITS.fileBytes));
    if (readSync(descriptor, bytes) < size) throw new InputError(`${where} is cut short`);
    return bytes;
  };
  try {
    const listing = parseJson(listingSchema, next(next(LENGTH_BYTES).readUInt32BE()).toString(), where);
    const guard = entryGuard(where);
    for (const { path, size } of listing) {
      guard(path, size);
      // Two spellings of one path would get past the check that nothing is written through a symlink.
      if (path.split('/').some((segment) => segment === '' || segment === '.'))
        throw new InputError(`${where}: the path ${path} is not in its plain form`);
    }
    const files: SnapshotFile[] = [];
    await eachFile(listing, ({ path, size, mode }) => files.push(storeFile(path, mode, next(size))));
    return files;
  } finally {
    closeSync(descriptor);
  }
}
