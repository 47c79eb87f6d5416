import type { OverlayChange } from '../../sandbox/index.js';
import type { GradingRole } from '../grading/grading-roles.js';
import type { FileEntry } from '../patches/changes.js';
import { isValidPath, MAX_CHANGED_BYTES, TreeRefusal, type WorkingTree } from './working-tree.js';

/** What a sandbox wrote in the repository stays there, as it would on a disk. */
export async function keepWrites(
  tree: WorkingTree,
  written: OverlayChange[],
  roleOf: (path: string) => GradingRole,
): Promise<void> {
  const found = written.filter(({ path }) => roleOf(path) !== 'litter' && isValidPath(path));
  const seen = new Set(found.map(({ path }) => path));
  for (const [path, entry] of tree.changes)
    if (entry && !seen.has(path) && (await tree.isNew(path))) await tree.write(path, null);
  for (const { path } of found.filter(({ type }) => type === 'deleted')) await tree.write(path, null);
  for (const change of found) {
    if (change.type === 'deleted' || (change.type === 'file' && change.size > MAX_CHANGED_BYTES)) continue;
    const entry: FileEntry =
      change.type === 'symlink'
        ? { mode: 'symlink', content: Buffer.from(change.linkTarget) }
        : { mode: change.executable ? 'executable' : 'file', content: await change.read() };
    await tree.write(change.path, entry).catch((error) => {
      if (!(error instanceof TreeRefusal)) throw error;
    });
  }
}
