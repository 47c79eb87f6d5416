import {
  constants,
  copyFileSync,
  existsSync,
  linkSync,
  lutimesSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { errorCode } from '../../errors/index.js';
import { withTempDir } from '../../host/index.js';
import type { SnapshotFile } from '../case.js';
import { blobPath, permissionsOf } from './blobs.js';

const FIXED_TIME = new Date('2000-01-01T00:00:00Z');
const BATCH_BYTES = 32 * 2 ** 20;
const COPY = constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL;

/** Synchronous work on each file, with pauses that let other trials and timers go on. */
export async function eachFile<File>(files: readonly File[], visit: (file: File) => void): Promise<void> {
  for (const [index, file] of files.entries()) {
    visit(file);
    if (index % 256 === 255) await setImmediate();
  }
}

/** Runs of files that are small enough to hold in memory together. */
export function* batches(files: readonly SnapshotFile[]): Generator<SnapshotFile[]> {
  let batch: SnapshotFile[] = [];
  let bytes = 0;
  for (const file of files) {
    batch.push(file);
    bytes += file.size;
    if (bytes < BATCH_BYTES) continue;
    yield batch;
    [batch, bytes] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

/** The bytes of a file in the tree `dir`, or the target of a link. */
export function contentIn(dir: string, { path, mode }: SnapshotFile): Buffer {
  return mode === 'symlink' ? readlinkSync(join(dir, path), 'buffer') : readFileSync(join(dir, path));
}

export function foldersOf(files: readonly { path: string }[]): Set<string> {
  const folders = new Set<string>();
  for (const { path } of files) {
    let folder = posix.dirname(path);
    while (folder !== '.' && !folders.has(folder)) {
      folders.add(folder);
      folder = posix.dirname(folder);
    }
  }
  return folders;
}

type Place = (file: SnapshotFile, target: string) => void;

/** Lays out blobs as the tree `dir`, which appears whole or not at all. */
export function linkTree(dir: string, files: readonly SnapshotFile[]): Promise<void> {
  const link: Place = (file, target) => {
    const blob = blobPath(file);
    if (file.mode === 'symlink') return symlinkSync(readFileSync(blob), target);
    try {
      linkSync(blob, target);
    } catch {
      // The empty file soon has more links than a file system allows, and some allow none.
      copyFileSync(blob, target, COPY);
    }
  };
  return writeTree(dir, files, async () => link);
}

/** The tree `from` again, with files of its own that are all of one date. */
export function copyTree(dir: string, files: readonly SnapshotFile[], from: string): Promise<void> {
  const copy = ({ path, mode }: SnapshotFile, target: string): void =>
    mode === 'symlink'
      ? symlinkSync(readlinkSync(join(from, path), 'buffer'), target)
      : copyFileSync(join(from, path), target, COPY);
  return writeTree(dir, files, async () => copy, FIXED_TIME);
}

/** As `copyTree`, for files that are not on disk. */
export function fillTree(
  dir: string,
  files: readonly SnapshotFile[],
  contentOf: (file: SnapshotFile) => Promise<Buffer>,
): Promise<void> {
  async function writerOf(batch: SnapshotFile[]): Promise<Place> {
    const contents = new Map(
      await Promise.all(batch.map(async (file) => [file, await contentOf(file)] as const)),
    );
    return (file, target) => {
      const content = contents.get(file) as Buffer;
      if (file.mode === 'symlink') symlinkSync(content, target);
      else writeFileSync(target, content, { flag: 'wx', mode: permissionsOf(file) });
    };
  }
  return writeTree(dir, files, writerOf, FIXED_TIME);
}

/** A blob that no tree linked to yet may be pruned between being found and being linked. */
export async function despitePruning<Result>(build: () => Promise<Result>): Promise<Result> {
  for (let tries = 1; ; tries++) {
    try {
      return await build();
    } catch (error) {
      if (tries === 3 || errorCode(error) !== 'ENOENT') throw error;
    }
  }
}

async function writeTree(
  dir: string,
  files: readonly SnapshotFile[],
  placerOf: (batch: SnapshotFile[]) => Promise<Place>,
  time?: Date,
): Promise<void> {
  if (existsSync(dir)) return;
  await withTempDir(async (temp) => {
    const tree = join(temp, 'tree');
    // Folders come first, so nothing is ever written through a symlink.
    const folders = ['.', ...foldersOf(files)].sort();
    await eachFile(folders, (folder) => mkdirSync(join(tree, folder), { recursive: true }));
    for (const batch of batches(files)) {
      const place = await placerOf(batch);
      await eachFile(batch, (file) => {
        try {
          place(file, join(tree, file.path));
        } catch (error) {
          // On a file system that ignores case, the first of two such names stands for both.
          if (errorCode(error) !== 'EEXIST') throw error;
        }
      });
    }
    if (time) {
      const paths = [...folders, ...files.map(({ path }) => path)];
      await eachFile(paths, (path) => lutimesSync(join(tree, path), time, time));
    }
    await mkdir(dirname(dir), { recursive: true });
    await rename(tree, dir).catch((error: unknown) => {
      // Another process may have written the same tree meanwhile.
      if (!existsSync(dir)) throw error;
    });
  });
}
