import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { Header, Pax } from 'tar';
import { contentIn, type SnapshotFile } from '../../cases/index.js';
import { sha256 } from '../../host/index.js';
import { SOURCE_DATE } from '../lab/build-tree.js';

// A tree is packed in parts, so that two commits have most parts in common. Each part is a gzip member
// that holds tar entries. The parts, one after another, are an ordinary .tar.gz file.

const MEAN_PART_BYTES = 64 * 1024;
const BLOCK_BYTES = 512;
/** Sizes are rounded up to this, so that a small edit seldom moves the end of a part. */
const SIZE_STEP = 4096;

/** Where a part ends depends on its last file alone, so a file that is added or changed disturbs no other part. */
export function partsOf(files: readonly SnapshotFile[]): SnapshotFile[][] {
  const parts: SnapshotFile[][] = [];
  let open: SnapshotFile[] = [];
  for (const file of files) {
    open.push(file);
    const lot = Number.parseInt(sha256(file.path).slice(0, 8), 16) % MEAN_PART_BYTES;
    if (lot >= Math.ceil((file.size + 1) / SIZE_STEP) * SIZE_STEP) continue;
    parts.push(open);
    open = [];
  }
  // The last part has no file, and ends the archive.
  return [...parts, ...(open.length > 0 ? [open] : []), []];
}

/** Equal for parts with equal files, and known without reading them. */
export function listingDigest(files: readonly SnapshotFile[]): string {
  return sha256(JSON.stringify(files.map(({ path, mode, id }) => [path, mode, id]))).slice(0, 32);
}

export function packPart(dir: string, files: readonly SnapshotFile[]): Promise<Buffer> {
  const blocks =
    files.length > 0
      ? files.flatMap((file) => tarEntry(file, contentIn(dir, file)))
      : [Buffer.alloc(2 * BLOCK_BYTES)];
  return promisify(gzip)(Buffer.concat(blocks), { level: 4 });
}

function tarEntry(file: SnapshotFile, content: Buffer): Buffer[] {
  const isLink = file.mode === 'symlink';
  const body = isLink ? Buffer.alloc(0) : content;
  const names = { path: `./${file.path}`, linkpath: isLink ? content.toString() : undefined };
  const header = new Header({
    ...names,
    type: isLink ? 'SymbolicLink' : 'File',
    mode: file.mode === 'file' ? 0o644 : 0o755,
    size: body.length,
    mtime: SOURCE_DATE,
  });
  const block = Buffer.alloc(BLOCK_BYTES);
  const needsLongNames = header.encode(block);
  const padding = Buffer.alloc((BLOCK_BYTES - (body.length % BLOCK_BYTES)) % BLOCK_BYTES);
  return [...(needsLongNames ? [new Pax(names).encode()] : []), block, body, padding];
}
