import type { Case, GitSource, Source } from '../case.js';
import { openRepository } from '../git/repository.js';
import { git } from '../git/run-git.js';
import { fileModeOf } from '../snapshots/read-commit.js';
import { openSnapshots, type SnapshotOptions, type SnapshotStore } from '../snapshots/snapshot-store.js';
import { declaredHash } from '../snapshots/source-record.js';
import { changedFiles, type FileChange, type Listing } from './changed-files.js';
import { commitTree, type DiskTree, diskTree, type ListedTree, type Tree } from './tree.js';

/** What a fix changed. `readChanges` gives the texts and follows edited renames; `followMoves` does functions. */
export interface Fix<Side extends Tree = Tree> {
  before: Side;
  after: Side;
  changes: FileChange[];
}

export type ListedFix = Fix<ListedTree>;
export type FixOnDisk = Fix<DiskTree>;

export type Revisions = Pick<Case, 'vulnerable' | 'fixed'>;

/** One entry of `git diff-tree -z`: both modes, both ids, a status letter and the path. */
const DIFF_ENTRY = /:(\d+) (\d+) (\w+) (\w+) \w\0([^\0]+)\0/g;
/** The other modes are those of a submodule and of an absent file. */
const BLOB_MODE = /^1[02]0/;

/** The fix of a case, with no tree written to disk until a side's `onDisk` is called. */
export async function openFix({ vulnerable, fixed }: Revisions, options: SnapshotOptions = {}): Promise<Fix> {
  const snapshots = openSnapshots(options);
  const isOneRepository = isPlainCommit(vulnerable) && isPlainCommit(fixed) && vulnerable.repo === fixed.repo;
  if (!isOneRepository || options.supplier) {
    const before = await snapshots.open(vulnerable);
    const after = await snapshots.open(fixed);
    return { before, after, changes: changedFiles(await before.list(), await after.list()) };
  }
  const repository = await openRepository(fixed.repo, options);
  const parent = await repository.resolve(vulnerable.revision);
  const fix = await repository.resolve(fixed.revision);
  const treeAt = (revision: string): Tree =>
    commitTree(repository, revision, () => snapshots.get({ ...fixed, revision }));
  const changes = await commitChanges(repository.gitDir, parent, fix);
  return { before: treeAt(parent), after: treeAt(fix), changes };
}

/** Whether git's objects alone say all about the source. */
function isPlainCommit(source: Source): source is GitSource {
  return source.type === 'git' && !source.exported && !declaredHash(source);
}

/** The fix of a case with both sides in the cache, for work that runs in a sandbox. */
export async function openFixOnDisk(revisions: Revisions, snapshots: SnapshotStore): Promise<FixOnDisk> {
  const before = await snapshots.get(revisions.vulnerable);
  return listedFix(diskTree(before), diskTree(await snapshots.get(revisions.fixed)));
}

export function listedFix<Side extends ListedTree>(before: Side, after: Side): Fix<Side> {
  return { before, after, changes: changedFiles(before, after) };
}

/** Git compares two commits without listing either, so the changes include files whose content the clone lacks. */
async function commitChanges(gitDir: string, parent: string, fix: string): Promise<FileChange[]> {
  const output = await git(gitDir, ['diff-tree', '-r', '-z', '--no-renames', parent, fix]);
  const old: Listing = { files: [], missing: [] };
  const current: Listing = { files: [], missing: [] };
  for (const entry of output.toString().matchAll(DIFF_ENTRY)) {
    const [, oldMode = '', newMode = '', oldId = '', newId = '', path = ''] = entry;
    if (BLOB_MODE.test(oldMode)) old.files.push({ path, id: oldId, mode: fileModeOf(oldMode) });
    if (BLOB_MODE.test(newMode)) current.files.push({ path, id: newId, mode: fileModeOf(newMode) });
  }
  return changedFiles(old, current);
}
