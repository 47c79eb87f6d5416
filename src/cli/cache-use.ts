import { applyCacheLimit } from '../cases/snapshots/cache/apply-limit.js';
import { claimCache, narrowClaim, releaseCache } from '../cases/snapshots/cache/claims.js';
import { cacheLimit, formatSize } from '../cases/snapshots/cache/size.js';
import { errorMessage } from '../errors/index.js';
import { printNote } from './output.js';

const EVERY_MS = 300_000;

export function enterCache(): Promise<void> {
  // A limit that is no size is refused now, not after the run.
  cacheLimit();
  return claimCache();
}

export function leaveCache(): Promise<void> {
  releaseCache();
  return trimCache();
}

/** A failure to prune is no failure of the command that it follows. */
async function trimCache(note: (message: string) => void = printNote): Promise<void> {
  try {
    const pruning = await applyCacheLimit();
    if (!pruning?.removed.length) return;
    const [before, after] = [pruning.bytes_before, pruning.bytes_after].map(formatSize);
    note(`The cache was pruned from ${before} to ${after}. VULNTRIAL_CACHE_LIMIT sets its limit.`);
  } catch (error) {
    note(`The cache was not pruned: ${errorMessage(error)}`);
  }
}

/** Applies the limit now and then, while `work` runs trials for hours or days. */
export async function tendingCache<Result>(
  work: () => Promise<Result>,
  note?: (message: string) => void,
): Promise<Result> {
  let trimming = Promise.resolve();
  const timer = setInterval(() => {
    trimming = trimming.then(narrowClaim).then(() => trimCache(note));
  }, EVERY_MS).unref();
  try {
    return await work();
  } finally {
    clearInterval(timer);
    await trimming;
  }
}
