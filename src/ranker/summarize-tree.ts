import { join } from 'node:path';
import type { SummaryCache } from './cache/summary-cache.js';
import { candidatesOf, contentKey, type SummarizedFile } from './candidates.js';
import { decodeSummary } from './scan/file-summary.js';
import type { ScanPool } from './scan/scan-pool.js';
import type { Tree } from './types.js';

/** Scans the candidates whose content the cache has not seen. */
export async function summarizeTree(
  tree: Tree,
  pool: ScanPool,
  cache: SummaryCache,
): Promise<SummarizedFile[]> {
  const files = candidatesOf(tree.files).map((file) => ({ ...file, location: join(tree.dir, file.path) }));
  const unknown = files.filter(({ id }) => id === undefined);
  const ids = await pool.run('identify', unknown);
  for (const [index, file] of unknown.entries()) file.id = ids[index];

  const keys = files.map(({ id, dialect }) => contentKey(id as string, dialect));
  const cached = await cache.read(keys);
  const missing = new Map(files.map((file, index) => [keys[index] as string, file]));
  for (const key of cached.keys()) missing.delete(key);
  const summaries = await pool.run('scan', [...missing.values()]);
  const scanned = new Map([...missing.keys()].map((key, index) => [key, summaries[index] as Int32Array]));
  await cache.write(scanned);

  return files.map((file, index) => {
    const key = keys[index] as string;
    return { ...file, summary: decodeSummary((cached.get(key) ?? scanned.get(key)) as Int32Array) };
  });
}
