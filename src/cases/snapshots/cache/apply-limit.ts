import { readFileSync, statfsSync } from 'node:fs';
import { cacheDir } from '../../../host/cache-dir.js';
import { writeJson } from '../../../host/write-atomic.js';
import { unlessDiskFails } from './claims.js';
import type { Pruning } from './prune.js';
import { cacheLimit } from './size.js';

const DAY_MS = 86_400_000;
/** A prune goes this far below the limit, so that the next one is not due at once. */
const REFILL = 0.9;

/** `measured.json`: a note to ourselves, which may be lost or stale. */
interface Measurement {
  at: number;
  bytes: number;
  /** In use on the cache's whole file system. */
  disk_bytes: number;
}

/**
 * Keeps the cache within its limit. As a rule this costs one `statfs`: the cache is walked only
 * when its file system has grown by enough to bring it past the limit, or once a day.
 */
export async function applyCacheLimit(): Promise<Pruning | undefined> {
  const limit = cacheLimit();
  const path = cacheDir('measured.json');
  const last = unlessDiskFails(() => JSON.parse(readFileSync(path, 'utf8')) as Measurement);
  if (!isDue(limit, usedOnDisk(), last)) return undefined;

  const { pruneCache } = await import('./prune.js');
  const pruning = await pruneCache(limit, { downTo: REFILL * limit });
  await writeJson(path, { at: Date.now(), bytes: pruning.bytes_after, disk_bytes: usedOnDisk() });
  return pruning;
}

function isDue(limit: number, diskBytes: number, last: Measurement | undefined): boolean {
  if (diskBytes <= limit) return false;
  if (typeof last?.at !== 'number' || Date.now() - last.at > DAY_MS) return true;
  return last.bytes + Math.max(0, diskBytes - last.disk_bytes) > limit;
}

function usedOnDisk(): number {
  const disk = unlessDiskFails(() => statfsSync(cacheDir()));
  return disk ? (disk.blocks - disk.bfree) * disk.bsize : 0;
}
