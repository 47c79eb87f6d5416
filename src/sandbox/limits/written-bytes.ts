import type { Stats } from 'node:fs';
import { lstat, readdir, stat } from 'node:fs/promises';

/** What even an empty file costs, so that a flood of them counts too. */
export const ENTRY_BYTES = 4096;

export interface WrittenPlaces {
  /** Files and folders of the host that a sandbox can write to. */
  paths: string[];
  /** What has not changed since this time was there before. */
  sinceMs: number;
  /** The sandbox's first process, as the host sees it. */
  pid?: number;
}

/** The disk space that a sandbox has taken. Its commands may be running, so any entry may vanish meanwhile. */
export async function writtenBytes({ paths, sinceMs, pid }: WrittenPlaces): Promise<number> {
  const seen = new Set<string>();
  let bytes = 0;

  function count({ dev, ino, blocks, ctimeMs }: Stats): void {
    if (ctimeMs < sinceMs || seen.has(`${dev}:${ino}`)) return;
    seen.add(`${dev}:${ino}`);
    bytes += Math.max(blocks * 512, ENTRY_BYTES);
  }

  // Paths are bytes, since a name need not be UTF-8.
  async function visit(path: Buffer): Promise<void> {
    const names = await readdir(path, 'buffer').catch(() => []);
    const entries = names.map((name) => Buffer.concat([path, Buffer.from('/'), name]));
    const found = await Promise.all(entries.map((entry) => lstat(entry).catch(() => undefined)));
    for (const [index, stats] of found.entries()) {
      if (stats) count(stats);
      if (stats?.isDirectory()) await visit(entries[index] as Buffer);
    }
  }

  for (const path of paths) {
    await lstat(path).then(count, () => {});
    await visit(Buffer.from(path));
  }
  if (pid !== undefined) for (const stats of await deletedOpenFiles(pid)) count(stats);
  return bytes;
}

/** A temporary file is often deleted as soon as it is open, and then no folder lists it. */
async function deletedOpenFiles(pid: number): Promise<Stats[]> {
  const proc = `/proc/${pid}/root/proc`;
  const list = (path: string): Promise<string[]> => readdir(path).catch(() => []);
  const files: Stats[] = [];
  for (const each of (await list(proc)).filter((name) => /^\d+$/.test(name))) {
    for (const descriptor of await list(`${proc}/${each}/fd`)) {
      const stats = await stat(`${proc}/${each}/fd/${descriptor}`).catch(() => undefined);
      if (stats?.isFile() && stats.nlink === 0) files.push(stats);
    }
  }
  return files;
}
