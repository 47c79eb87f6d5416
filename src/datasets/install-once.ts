import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { lock } from 'proper-lockfile';
import { errorMessage, SetupError } from '../errors/index.js';
import { cacheDir, sha256 } from '../host/index.js';

export interface Installation {
  /** The text of what pins it. A new pin gets a new folder. */
  pins: readonly string[];
  /** What the user is told before anything is downloaded. */
  contents: string;
  /** What the user needs for it, should it fail. */
  needs: string;
  install(dir: string): Promise<unknown>;
}

const WAIT_AN_HOUR = { retries: 3600, factor: 1, minTimeout: 1000 };

/** The folder of something that a detector needs, which is installed into the cache on first use. */
export async function installOnce(
  { pins, contents, needs, install }: Installation,
  announce: (line: string) => void,
): Promise<string> {
  const dir = cacheDir('detectors', sha256(pins.join()).slice(0, 32));
  const marker = join(dir, 'installed');
  if (existsSync(marker)) return dir;
  announce(`installing ${contents} into ${dir}; this happens once`);
  await mkdir(dir, { recursive: true });
  const release = await lock(dir, { retries: WAIT_AN_HOUR, stale: 30_000, onCompromised: () => {} });
  try {
    // Another run may have held the lock for the same work.
    if (!existsSync(marker)) await install(dir);
    await writeFile(marker, '');
    return dir;
  } catch (cause) {
    throw new SetupError(`Could not install ${contents}. ${needs}\n${errorMessage(cause)}`, { cause });
  } finally {
    await release();
  }
}
