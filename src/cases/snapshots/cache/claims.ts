import { mkdirSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { cacheDir } from '../../../host/cache-dir.js';
import { isAlive, isRenewed, keepRenewed, OWNER } from '../../../host/lease.js';

// A user of the cache leaves its mark and then looks for a pruner's; a pruner leaves its mark and
// then looks for the users'. So one of the two always sees the other.

/** How long the claim of a process on another machine or in a container lasts without renewal. */
const FOREIGN_SILENT_MS = 600_000;
const PRUNING_MS = 60_000;

/** By path, since a library's user may move between caches. */
const claimed = new Set<string>();
const uses = new Set<{ since: number }>();

/** From now on, pruning spares what this process uses. A read-only cache needs no claim. */
export async function claimCache(): Promise<void> {
  const path = cacheDir('claims', 'using', OWNER);
  if (!claimed.has(path) && unlessDiskFails(() => writeMark(path, Date.now()))) {
    if (claimed.size === 0) process.once('exit', releaseCache);
    claimed.add(path);
    keepRenewed(path);
  }
  await afterPruning();
}

/** This process has finished with the cache. */
export function releaseCache(): void {
  for (const path of claimed) unlessDiskFails(() => rmSync(path, { force: true }));
  claimed.clear();
  process.off('exit', releaseCache);
}

/** Call before looking for a snapshot: if it is there afterwards, it stays. */
export async function keepSnapshot(digest: string): Promise<void> {
  await claimCache();
  unlessDiskFails(() => utimesSync(cacheDir('snapshots', digest), new Date(), new Date()));
  await afterPruning();
}

/** One piece of work, such as a trial, that needs no snapshot but those it asks for itself. */
export async function whileUsingCache<Result>(work: () => Promise<Result>): Promise<Result> {
  const use = { since: Date.now() };
  uses.add(use);
  try {
    await claimCache();
    return await work();
  } finally {
    uses.delete(use);
  }
}

/** For a long run that does all its work in `whileUsingCache`: lets go of the snapshots of finished trials. */
export function narrowClaim(): void {
  const oldest = Math.min(Date.now(), ...[...uses].map(({ since }) => since));
  for (const path of claimed) unlessDiskFails(() => writeMark(path, oldest));
}

/** The time from which running processes have been using the cache, or nothing if there is none. */
export function usedSince(): number | undefined {
  const times = liveMarks('using').flatMap(
    (path) => unlessDiskFails(() => Number(readFileSync(path, 'utf8'))) ?? [],
  );
  return times.length > 0 ? Math.min(...times) || 0 : undefined;
}

/** Users of the cache wait meanwhile, so `work` has to be brief. */
export function whilePruning<Result>(work: () => Result): Result {
  const path = cacheDir('claims', 'pruning', OWNER);
  // With the disk full there may be no room for the mark, and pruning is needed most.
  unlessDiskFails(() => mkdirSync(path, { recursive: true }));
  try {
    return work();
  } finally {
    rmSync(path, { recursive: true, force: true });
  }
}

async function afterPruning(): Promise<void> {
  while (liveMarks('pruning').length > 0) await sleep(20);
}

function liveMarks(kind: 'using' | 'pruning'): string[] {
  const dir = cacheDir('claims', kind);
  return (unlessDiskFails(() => readdirSync(dir)) ?? []).flatMap((name) => {
    const path = join(dir, name);
    const running = isAlive(name) ?? isRenewed(path, FOREIGN_SILENT_MS);
    // A pruner's mark lasts for moments, so an old one is a dead process's, whoever has its id now.
    if (running && (kind === 'using' || isRenewed(path, PRUNING_MS))) return path;
    unlessDiskFails(() => rmSync(path, { recursive: true, force: true }));
    return [];
  });
}

function writeMark(path: string, since: number): true {
  mkdirSync(dirname(path), { recursive: true });
  // The file is empty for a moment, which reads as "since ever".
  writeFileSync(path, String(since));
  return true;
}

export function unlessDiskFails<Result>(act: () => Result): Result | undefined {
  try {
    return act();
  } catch {
    return undefined;
  }
}
