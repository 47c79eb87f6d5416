import { lstatSync, readdirSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { cacheDir } from '../../../host/index.js';
import { sum } from '../../../stats/index.js';
import { unlessDiskFails } from './claims.js';

/** The cache's folders. Whatever else lies beside them is not ours, and is neither counted nor removed. */
export const CACHE_PARTS = [
  'snapshots',
  'blobs',
  'sources',
  'repositories',
  'environments',
  'features',
  'advisories',
  'agents',
  'builds',
  'detectors',
  'graphs',
  'tmp',
] as const;
export type CachePart = (typeof CACHE_PARTS)[number];

/** What is kept or removed as a whole. */
export interface CacheEntry {
  part: CachePart;
  path: string;
  /** On disk, without `shared`. */
  bytes: number;
  /** Its files that have other hard links, by inode. */
  shared: number[];
  lastUsedMs: number;
}

export interface Survey {
  entries: CacheEntry[];
  /** Files with several links: their size, and how many entries other than blobs hold each. */
  shared: Map<number, { bytes: number; holders: number; part: CachePart }>;
}

export const namesIn = (dir: string): string[] => unlessDiskFails(() => readdirSync(dir)) ?? [];
export const statusOf = (path: string): Stats | undefined => unlessDiskFails(() => lstatSync(path));
export const diskBytes = ({ blocks }: Stats): number => blocks * 512;

/** Walks the whole cache. A file counts once, for the first of the parts that links to it. */
export async function surveyCache(): Promise<Survey> {
  const survey: Survey = { entries: [], shared: new Map() };
  let visited = 0;
  for (const part of CACHE_PARTS) {
    for (const name of namesIn(cacheDir(part))) {
      const path = cacheDir(part, name);
      const entry: CacheEntry = { part, path, bytes: 0, shared: [], lastUsedMs: lastUse(part, path) };
      const held = new Set<number>();
      for (const status of walk(path)) {
        if (++visited % 1024 === 0) await setImmediate();
        if (status.isDirectory() || status.nlink === 1) entry.bytes += diskBytes(status);
        else if (!held.has(status.ino)) {
          held.add(status.ino);
          const file = survey.shared.get(status.ino) ?? { bytes: diskBytes(status), holders: 0, part };
          survey.shared.set(status.ino, file);
          if (part !== 'blobs') file.holders += 1;
        }
      }
      if (part !== 'blobs') entry.shared = [...held];
      survey.entries.push(entry);
    }
  }
  return survey;
}

function* walk(root: string): Generator<Stats> {
  const paths = [root];
  for (let path = paths.pop(); path !== undefined; path = paths.pop()) {
    const status = statusOf(path);
    if (status) yield status;
    if (status?.isDirectory()) for (const name of namesIn(path)) paths.push(join(path, name));
  }
}

/** A snapshot is touched at each use. Of the rest, the files at the top are read at each use. */
export function lastUse(part: CachePart, path: string): number {
  const own = statusOf(path)?.mtimeMs ?? 0;
  if (part === 'snapshots' || part === 'blobs') return own;
  return namesIn(path).reduce((latest, name) => {
    const status = statusOf(join(path, name));
    return status?.isFile() ? Math.max(latest, status.atimeMs, status.mtimeMs) : latest;
  }, own);
}

export function bytesOf({ entries, shared }: Survey, parts: readonly CachePart[] = CACHE_PARTS): number {
  const held = [...entries, ...shared.values()].filter(({ part }) => parts.includes(part));
  return sum(held.map(({ bytes }) => bytes));
}
