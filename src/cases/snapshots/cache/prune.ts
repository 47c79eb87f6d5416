import { existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { cacheDir, makeTempDir, removeAbandonedTempDirs, removeTree } from '../../../host/index.js';
import { sum } from '../../../stats/index.js';
import { eachFile } from '../write-tree.js';
import { unlessDiskFails, usedSince, whilePruning } from './claims.js';
import { cacheLimit } from './size.js';
import {
  bytesOf,
  CACHE_PARTS,
  type CacheEntry,
  type CachePart,
  diskBytes,
  lastUse,
  namesIn,
  type Survey,
  statusOf,
  surveyCache,
} from './survey.js';

/** File systems keep times more coarsely than the clock does. */
const CLOCK_SLACK_MS = 2000;
/** A folder is only taken if it is named as we name ours, in case the cache was set to a folder with other things in it. */
const OUR_NAME = /^[0-9a-f]{8,65}$/;

export interface CacheInfo {
  dir: string;
  bytes: number;
  /** Null when there is no limit. */
  limit_bytes: number | null;
  parts: Record<CachePart, { bytes: number }>;
  snapshots: number;
  in_use: boolean;
}

export interface Pruning {
  bytes_before: number;
  bytes_after: number;
  removed: { part: CachePart; name: string }[];
  /** Entries that would have gone, had no running process been using them. */
  spared: number;
}

export async function cacheInfo(): Promise<CacheInfo> {
  const limit = cacheLimit();
  const survey = await surveyCache();
  const parts = CACHE_PARTS.map((part) => [part, { bytes: bytesOf(survey, [part]) }]);
  return {
    dir: cacheDir(),
    bytes: bytesOf(survey),
    limit_bytes: Number.isFinite(limit) ? limit : null,
    parts: Object.fromEntries(parts) as CacheInfo['parts'],
    snapshots: survey.entries.filter(({ part }) => part === 'snapshots').length,
    in_use: usedSince() !== undefined,
  };
}

/** If the cache is past `maxBytes`, removes what has gone unused for longest, until it is within `downTo` or the rest is in use. */
export async function pruneCache(
  maxBytes: number = cacheLimit(),
  { downTo = maxBytes }: { downTo?: number } = {},
): Promise<Pruning> {
  await removeAbandonedTempDirs().catch(() => {});
  const survey = await surveyCache();
  const before = bytesOf(survey);
  const pruning: Pruning = { bytes_before: before, bytes_after: before, removed: [], spared: 0 };
  if (before <= maxBytes) return pruning;

  let bytes = before - (await removeLooseBlobs());
  const trash = await makeTempDir().catch(() => undefined);
  const candidates = survey.entries
    .filter(({ part, path }) => !['blobs', 'sources', 'tmp'].includes(part) && OUR_NAME.test(basename(path)))
    .sort((a, b) => a.lastUsedMs - b.lastUsedMs);
  for (const entry of candidates) {
    if (bytes <= downTo) break;
    const name = basename(entry.path);
    // A rename takes it away whole, so a killed prune leaves no half snapshot. A full disk has no room for `trash`.
    const target = trash ? join(trash, name) : cacheDir(entry.part, `${name}0`);
    if (!whilePruning(() => takeAway(entry, target))) pruning.spared += 1;
    else {
      await removeTree(target);
      bytes -= release(entry, survey);
      pruning.removed.push({ part: entry.part, name });
    }
  }
  if (trash) await removeTree(trash);
  if (pruning.removed.length === 0) return { ...pruning, bytes_after: bytes };
  await removeLooseBlobs();
  await removeLooseRecords();
  return { ...pruning, bytes_after: bytesOf(await surveyCache()) };
}

/** Only snapshots say when they are used; any running process may be using one of the other entries. */
function takeAway({ part, path }: CacheEntry, target: string): boolean {
  const since = usedSince();
  if (since !== undefined && (part !== 'snapshots' || lastUse(part, path) >= since - CLOCK_SLACK_MS))
    return false;
  unlessDiskFails(() => renameSync(path, target));
  return !existsSync(path);
}

function release({ bytes, shared }: CacheEntry, survey: Survey): number {
  const files = shared.flatMap((inode) => survey.shared.get(inode) ?? []);
  for (const file of files) file.holders -= 1;
  return bytes + sum(files.filter(({ holders }) => holders === 0).map((file) => file.bytes));
}

/** Blobs that no snapshot links to. One that a build has just written is spared; for an older one, it builds again. */
async function removeLooseBlobs(): Promise<number> {
  const since = (usedSince() ?? Date.now() + 2 * CLOCK_SLACK_MS) - CLOCK_SLACK_MS;
  let freed = 0;
  for (const folder of namesIn(cacheDir('blobs')).filter((name) => /^[0-9a-f]{2}$/.test(name))) {
    await eachFile(namesIn(cacheDir('blobs', folder)), (name) => {
      const path = cacheDir('blobs', folder, name);
      const status = statusOf(path);
      if (status?.nlink !== 1 || status.mtimeMs > since || !/^[0-9a-f]{38}/.test(name)) return;
      rmSync(path, { force: true });
      freed += diskBytes(status);
    });
  }
  return freed;
}

function removeLooseRecords(): Promise<void> {
  const names = namesIn(cacheDir('sources')).filter((name) => /^[0-9a-f]{64}\.json$/.test(name));
  return eachFile(names, (name) => {
    const path = cacheDir('sources', name);
    const digest = unlessDiskFails(
      () => (JSON.parse(readFileSync(path, 'utf8')) as { digest: string }).digest,
    );
    if (!digest || !existsSync(cacheDir('snapshots', digest))) rmSync(path, { force: true });
  });
}
