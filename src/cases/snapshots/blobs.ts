import { createHash, randomBytes } from 'node:crypto';
import { mkdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { cacheDir } from '../../host/index.js';
import type { SnapshotFile } from '../case.js';

// Calls are synchronous throughout: for many small files they are several times as fast.

type Blob = Pick<SnapshotFile, 'id' | 'mode'>;

export function blobId(content: Uint8Array): string {
  return createHash('sha1').update(`blob ${content.length}\0`).update(content).digest('hex');
}

/** Hard links share their mode, so an executable copy is a blob of its own. */
export function blobPath({ id, mode }: Blob): string {
  return cacheDir('blobs', id.slice(0, 2), id.slice(2) + (mode === 'executable' ? '.x' : ''));
}

export const permissionsOf = ({ mode }: Blob): number => (mode === 'executable' ? 0o755 : 0o644);

export function storedSize(blob: Blob): number | undefined {
  return statSync(blobPath(blob), { throwIfNoEntry: false })?.size;
}

export function storeBlob(blob: Blob, content: Uint8Array): void {
  if (storedSize(blob) === content.length) return;
  const path = blobPath(blob);
  const partial = `${path}.${randomBytes(6).toString('hex')}.partial`;
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileSync(partial, content, { mode: permissionsOf(blob) });
    renameSync(partial, path);
  } catch (error) {
    rmSync(partial, { force: true });
    throw error;
  }
}

export function storeFile(path: string, mode: SnapshotFile['mode'], content: Uint8Array): SnapshotFile {
  const file = { path, id: blobId(content), size: content.length, mode };
  storeBlob(file, content);
  return file;
}
