import {
  constants,
  copyFileSync,
  existsSync,
  linkSync,
  lutimesSync,
  mkdirSync,
  readFileSync,
  symlinkSync,
} from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { errorCode } from '../../errors/index.js';
import { withTempDir } from '../../host/index.js';
import type { SnapshotFile } from '../case.js';
import { blobPath } from './blobs.js';

const FIXED_TIME = new Date('2000-01-01T00:00:00Z');

/** Synchronous work on each file, with pauses that let other trials and timers go on. */
export async function eachFile<File>(files: readonly File[], visit: (file: File) => void): Promise<void> {
  for (const [index, file] of files.entries()) {
    visit(file);
    if (index % 256 === 255) await setImmediate();
  }
}

export function foldersOf(files: readonly { path: string }[]): Set<string> {
  const folders = new Set<string>();
  for (const { path } of files) {
    for (
      let folder = posix.dirname(path);
      folder !== '.' && !folders.has(folder);
      folder = posix.dirname(folder)
    ) {
      folders.add(folder);
    }
  }
  return folders;
}

/** Lays out blobs as the tree `dir`, which appears whole or not at all. */
export async function writeTree(
  dir: string,
  files: readonly SnapshotFile[],
  how: 'link' | 'copy',
): Promise<void> {
  if (existsSync(dir)) return;
  await withTempDir(async (temp) => {
    const tree = join(temp, 'tree');
    // Folders come first, so nothing is ever written through a symlink.
    const folders = ['.', ...foldersOf(files)].sort();
    await eachFile(folders, (folder) => mkdirSync(join(tree, folder), { recursive: true }));
    await eachFile(files, (file) => place(file, join(tree, file.path), how));
    if (how === 'copy') {
      const paths = [...folders, ...files.map(({ path }) => path)];
      await eachFile(paths, (path) => lutimesSync(join(tree, path), FIXED_TIME, FIXED_TIME));
    }
    await mkdir(dirname(dir), { recursive: true });
    await rename(tree, dir).catch((error: unknown) => {
      // Another process may have written the same tree meanwhile.
      if (!existsSync(dir)) throw error;
    });
  });
}

function place(file: SnapshotFile, target: string, how: 'link' | 'copy'): void {
  const blob = blobPath(file);
  try {
    if (file.mode === 'symlink') symlinkSync(readFileSync(blob), target);
    else if (how === 'link') linkSync(blob, target);
    else copyFileSync(blob, target, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
  } catch (error) {
    // On a file system that ignores case, the first of two such names stands for both.
    if (errorCode(error) === 'EEXIST') return;
    // The empty file soon has more links than a file system allows, and some allow none.
    if (how === 'copy' || file.mode === 'symlink') throw error;
    place(file, target, 'copy');
  }
}
