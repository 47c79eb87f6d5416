import { mkdir, mkdtemp, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { cacheDir } from './cache-dir.js';
import { isAlive, OWNER } from './lease.js';
import { programOutput, runProgram } from './run-program.js';

/**
 * A folder inside the cache, so that finished work can be renamed into place. Its name holds its
 * owner, which lets a later run remove what a killed one left.
 */
export async function makeTempDir(): Promise<string> {
  await mkdir(cacheDir('tmp'), { recursive: true });
  return mkdtemp(cacheDir('tmp', `${OWNER}-`));
}

export async function withTempDir<Result>(use: (dir: string) => Promise<Result>): Promise<Result> {
  const dir = await makeTempDir();
  try {
    return await use(dir);
  } finally {
    await removeTree(dir);
  }
}

export async function removeTree(dir: string): Promise<void> {
  try {
    await rm(dir, { recursive: true, force: true });
  } catch {
    // Go's module cache and an overlay's work folder deny their own owner, and Node cannot
    // remove a tree that is nested past the longest path.
    await runProgram('chmod', ['-R', 'u+rwX', dir]);
    await programOutput('rm', ['-rf', '--', dir]);
  }
}

export async function removeAbandonedTempDirs(): Promise<void> {
  const root = cacheDir('tmp');
  await mkdir(root, { recursive: true });
  for (const name of await readdir(root)) {
    if (isAlive(name) === false) await removeTree(join(root, name));
  }
}
