import type { Snapshot, SnapshotFile, TreeContent } from '../case.js';
import type { GitRepository } from '../git/repository.js';
import { tryGit } from '../git/run-git.js';
import { listCommit } from '../snapshots/read-commit.js';
import { contentIn } from '../snapshots/write-tree.js';

/** One side of a fix. Only `onDisk` writes it out as folders and files. */
export interface Tree {
  list(): Promise<TreeContent>;
  /** A file's bytes or a link's target. Nothing when the tree has no such file, or the clone lacks it. */
  read(path: string): Promise<Buffer | undefined>;
  /** The files with a line that matches one of the patterns, which POSIX and JavaScript must read alike. */
  search(patterns: string[]): Promise<string[]>;
  onDisk(): Promise<Snapshot>;
}

/** A snapshot that need not be on disk. */
export interface ListedTree extends Tree, Omit<Snapshot, 'dir'> {
  dir?: string;
  /** Those of its commit, where they are known. */
  parents?: string[];
  /** The bytes of one of `files`, or its target. Many calls at once are far quicker than one after another. */
  content(file: SnapshotFile): Promise<Buffer>;
  /** The same, kept in the cache. For the few files that every run reads. */
  keptContent(file: SnapshotFile): Promise<Buffer>;
}

export type DiskTree = ListedTree & Snapshot;

const GREP_FLAGS = [
  '-l',
  '-z',
  '-E',
  '--full-name',
  '--no-color',
  '--no-textconv',
  '--no-recurse-submodules',
];

/** Empty for a file that cannot be had. */
export async function textIn(tree: Tree, path: string): Promise<string> {
  return (await tree.read(path))?.toString() ?? '';
}

/** Reads git's objects directly. */
export function commitTree(repository: GitRepository, commit: string, onDisk: Tree['onDisk']): Tree {
  return {
    onDisk,
    list: () => listCommit(repository.gitDir, commit),
    read: (path) => repository.readFile(commit, path),
    async search(patterns) {
      if (patterns.length === 0) return [];
      const args = ['grep', ...GREP_FLAGS, ...patterns.flatMap((pattern) => ['-e', pattern]), commit];
      // Git grep also fails when nothing matches.
      const { stdout } = await tryGit(repository.gitDir, args);
      const entries = stdout.toString().split('\0').filter(Boolean);
      return entries.map((entry) => entry.slice(commit.length + 1));
    },
  };
}

export function diskTree(snapshot: Snapshot): DiskTree {
  const content = async (file: SnapshotFile): Promise<Buffer> => contentIn(snapshot.dir, file);
  return {
    ...snapshot,
    ...listedTree(snapshot, content, async () => snapshot),
    content,
    keptContent: content,
  };
}

/** A tree whose files are known already. */
export function listedTree(
  { files, missing }: TreeContent,
  readContent: (file: SnapshotFile) => Promise<Buffer>,
  onDisk: Tree['onDisk'],
): Tree {
  let byPath: Map<string, SnapshotFile> | undefined;
  return {
    onDisk,
    list: async () => ({ files, missing }),
    async read(path) {
      byPath ??= new Map(files.map((file) => [file.path, file]));
      const file = byPath.get(path);
      return file && readContent(file);
    },
    async search(patterns) {
      const expressions = patterns.map((pattern) => new RegExp(pattern, 'm'));
      const found: string[] = [];
      for (const file of files) {
        const text = file.mode === 'symlink' ? '' : (await readContent(file)).toString();
        if (expressions.some((expression) => expression.test(text))) found.push(file.path);
      }
      return found;
    },
  };
}
