import { mkdir, mkdtemp, readdir, rm } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { errorCode } from '../errors/index.js';
import { cacheDir } from './cache-dir.js';
import { sha256 } from './digest.js';
import { programOutput, runProgram } from './run-program.js';

const MACHINE = sha256(hostname()).slice(0, 8);

/**
 * A folder inside the cache, so that finished work can be renamed into place. Its name holds the
 * owner's process id, which lets a later run remove what a killed one left.
 */
export async function makeTempDir(): Promise<string> {
  await mkdir(cacheDir('tmp'), { recursive: true });
  return mkdtemp(cacheDir('tmp', `${MACHINE}-${process.pid}-`));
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
    const [machine, pid] = name.split('-');
    if (machine === MACHINE && !isRunning(Number(pid))) await removeTree(join(root, name));
  }
}

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}
