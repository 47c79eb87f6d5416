import { join } from 'node:path';
import { errorMessage } from '../errors/index.js';
import type { Case, Snapshot, Source } from './case.js';
import { blobId } from './snapshots/blobs.js';
import type { SnapshotStore } from './snapshots/snapshot-store.js';
import { declaredHash } from './snapshots/source-record.js';
import { contentIn, eachFile } from './snapshots/write-tree.js';

export interface SnapshotCheck {
  case: string;
  side: 'vulnerable' | 'fixed';
  /**
   * `verified`: it matches the hash that the case declares. `fetched`: the case declares none.
   * `unverifiable`: it declares one, but the clone lacks files.
   */
  status: 'verified' | 'fetched' | 'unverifiable' | 'failed';
  digest?: string;
  content_md5?: string;
  dir?: string;
  files?: number;
  missing?: string[];
  escaping_links?: string[];
  error?: string;
}

/** Brings both snapshots of a case into the cache. With `reread`, every cached file is hashed again. */
export async function checkCase(
  item: Case,
  snapshots: SnapshotStore,
  { reread = false } = {},
): Promise<SnapshotCheck[]> {
  const checks: SnapshotCheck[] = [];
  for (const side of ['vulnerable', 'fixed'] as const) {
    try {
      const snapshot = await snapshots.get(item[side]);
      if (reread) await checkFiles(snapshot);
      checks.push({ case: item.id, side, ...findings(item[side], snapshot) });
    } catch (error) {
      checks.push({ case: item.id, side, status: 'failed', error: `${item.origin}: ${errorMessage(error)}` });
    }
  }
  return checks;
}

function findings(source: Source, snapshot: Snapshot): Omit<SnapshotCheck, 'case' | 'side'> {
  const { digest, dir, files, missing, escapingLinks: escaping_links } = snapshot;
  const withHash = missing.length > 0 ? 'unverifiable' : 'verified';
  const status = declaredHash(source) ? withHash : 'fetched';
  const content_md5 = status === 'verified' ? source.contentMd5 : undefined;
  return { status, digest, content_md5, dir, files: files.length, missing, escaping_links };
}

function checkFiles({ dir, files }: Snapshot): Promise<void> {
  return eachFile(files, (file) => {
    if (blobId(contentIn(dir, file)) === file.id) return;
    throw new Error(
      `${join(dir, file.path)} was altered in the cache. Delete the cache folder and fetch again.`,
    );
  });
}
