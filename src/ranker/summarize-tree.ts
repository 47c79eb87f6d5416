import type { SummaryCache } from './cache/summary-cache.js';
import { type Candidate, candidatesOf, contentKey, type SummarizedFile } from './candidates.js';
import { decodeSummary, type FileSummary } from './scan/file-summary.js';
import type { ScanPool } from './scan/scan-pool.js';
import type { Tree } from './types.js';

/** Both sides of a few fixes. */
const TREES_KEPT = 6;

/** The summaries that one tree was the first to need, by key. They may be under way still. */
interface Share {
  files: Map<string, Candidate>;
  summaries: Promise<Map<string, FileSummary>>;
}

/**
 * Gives a tree's candidates with their summaries, and scans those whose content the cache has not seen.
 * What one of the last few trees held is taken from it, so the second side of a fix costs its changed files.
 */
export function treeSummarizer(
  pool: ScanPool,
  cache: SummaryCache,
): (tree: Tree) => Promise<SummarizedFile[]> {
  const recent: Share[] = [];

  async function load(tree: Tree, files: Share['files']): Share['summaries'] {
    const cached = await cache.read([...files.keys()]);
    const missing = [...files.keys()].filter((key) => !cached.has(key));
    const encoded = await pool.run(
      'scan',
      tree,
      missing.map((key) => files.get(key) as Candidate),
    );
    const scanned = new Map(missing.map((key, index) => [key, encoded[index] as Int32Array]));
    await cache.write(scanned);
    const summaries = new Map<string, FileSummary>();
    for (const found of [cached, scanned])
      for (const [key, words] of found) summaries.set(key, decodeSummary(words));
    return summaries;
  }

  return async function summarize(tree) {
    const files = candidatesOf(tree.files);
    const unknown = files.filter(({ id }) => id === undefined);
    const ids = await pool.run('identify', tree, unknown);
    for (const [index, file] of unknown.entries()) file.id = ids[index];

    const keys = files.map(({ id, dialect }) => contentKey(id as string, dialect));
    const lenders = keys.map((key) => recent.findLast((share) => share.files.has(key)));
    const first: Share['files'] = new Map();
    keys.forEach((key, index) => {
      if (!lenders[index]) first.set(key, files[index] as Candidate);
    });
    const own: Share = { files: first, summaries: load(tree, first) };
    if (recent.push(own) > TREES_KEPT) recent.shift();

    const loaded = new Map<Share, Map<string, FileSummary>>();
    for (const share of new Set([own, ...lenders].filter((share) => share !== undefined))) {
      try {
        loaded.set(share, await share.summaries);
      } catch (error) {
        if (recent.includes(share)) recent.splice(recent.indexOf(share), 1);
        // Another tree's unreadable file is no fault of this one.
        if (share !== own) return summarize(tree);
        throw error;
      }
    }
    return files.map(({ path, size, id, dialect, kind }, index) => {
      const summary = loaded.get(lenders[index] ?? own)?.get(keys[index] as string) as FileSummary;
      return { path, size, id, dialect, kind, summary };
    });
  };
}
