import { readdir, rm, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { errorCode } from '../../errors/index.js';
import { writeAtomic } from '../../host/index.js';
import { encodePack, readPack, type Summaries } from './pack.js';

const MOST_BYTES = 512 * 1024 * 1024;
const MOST_PACKS = 512;

/**
 * Summaries on disk, by content. Packs never change and appear whole, so processes need no lock. The cache
 * only saves time: a pack that another process removed, or a full or read-only disk, is a miss.
 */
export class SummaryCache {
  constructor(
    private readonly dir: string,
    private readonly mostPacks = MOST_PACKS,
  ) {}

  async read(keys: readonly string[]): Promise<Summaries> {
    const wanted = new Set(keys);
    const found: Summaries = new Map();
    for (const { path } of await this.packs()) {
      if (wanted.size === 0) break;
      await unlessDiskFails(async () => {
        const summaries = await readPack(path, wanted);
        if (summaries === undefined) return rm(path);
        for (const [key, summary] of summaries) {
          found.set(key, summary);
          wanted.delete(key);
        }
        if (summaries.size > 0) await utimes(path, new Date(), new Date());
      });
    }
    return found;
  }

  /** Adds a pack, and drops those that have gone unused for longest. */
  async write(summaries: Summaries): Promise<void> {
    if (summaries.size === 0) return;
    await unlessDiskFails(async () => {
      const { name, bytes } = encodePack(summaries);
      await writeAtomic(join(this.dir, name), bytes);
      let total = 0;
      for (const [index, { path, size }] of (await this.packs()).entries()) {
        total += size;
        if (index > 0 && (total > MOST_BYTES || index >= this.mostPacks)) await rm(path, { force: true });
      }
    });
  }

  /** The last used first. */
  private async packs(): Promise<{ path: string; size: number }[]> {
    const names = (await unlessDiskFails(() => readdir(this.dir))) ?? [];
    const packs = await Promise.all(
      names
        .filter((name) => name.endsWith('.pack'))
        .map(async (name) => {
          const path = join(this.dir, name);
          const status = await unlessDiskFails(() => stat(path));
          return status ? [{ path, size: status.size, used: status.mtimeMs }] : [];
        }),
    );
    return packs.flat().sort((a, b) => b.used - a.used);
  }
}

async function unlessDiskFails<Result>(act: () => Promise<Result>): Promise<Result | undefined> {
  try {
    return await act();
  } catch (error) {
    if (/^E[A-Z]+$/.test(errorCode(error) ?? '')) return undefined;
    throw error;
  }
}
