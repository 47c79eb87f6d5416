import { createHash } from 'node:crypto';
import { readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { Snapshot } from '../case.js';
import { followLink } from './follow-link.js';
import { eachFile } from './write-tree.js';

const MAX_HOPS = 10;

/** VLoc Bench's content hash: one MD5 over each file's path and bytes, in code-point order of the paths. */
export async function contentMd5(
  { dir, files }: Pick<Snapshot, 'dir' | 'files'>,
  { trim = true }: { trim?: boolean } = {},
): Promise<string> {
  const links = files.filter(({ mode }) => mode === 'symlink');
  const targets = new Map(links.map(({ path }) => [path, readlinkSync(join(dir, path))]));
  const paths = new Set(files.map(({ path }) => path));
  const hash = createHash('md5');
  await eachFile(files, ({ path }) => {
    const end = followLink(path, targets, MAX_HOPS);
    if (end.type !== 'inside' || !paths.has(end.path)) return;
    const content = readFileSync(join(dir, end.path));
    hash.update(path).update(trim && isStamped(path) ? withStableVersion(content) : content);
  });
  return hash.digest('hex');
}

export function isStamped(path: string): boolean {
  return path.endsWith('version/base.go');
}

/** Kubernetes has git write an abbreviated commit id into this file, and abbreviations have grown since. */
function withStableVersion(content: Buffer): Buffer {
  const text = content
    .toString('latin1')
    .replace(/"v0\.0\.0-master\+([0-9a-f]{9,})"/g, (whole, digits: string) =>
      digits.length === 40 ? whole : `"v0.0.0-master+${digits.slice(0, -2)}"`,
    );
  return Buffer.from(text, 'latin1');
}
