import { join } from 'node:path';
import { withTempDir } from '../../host/index.js';
import type { SnapshotFile, TreeContent } from '../case.js';
import type { Listing } from '../fix/changed-files.js';
import { withPlainView } from '../git/plain-view.js';
import { git, tryGit } from '../git/run-git.js';
import { storeBlob, storedSize } from './blobs.js';
import { readTar } from './read-archive.js';
import { entryGuard } from './tree-limits.js';
import { batches } from './write-tree.js';

/** One entry of `git ls-tree -l -z`. The size is `-` for a submodule and `BAD` for a blob that is absent. */
const SIZED_ENTRY = /(\d+) \w+ (\w+) +(\S+)\t([^\0]+)\0/g;
const MODES: Record<string, SnapshotFile['mode']> = { '100755': 'executable', '120000': 'symlink' };

export const fileModeOf = (gitMode: string): SnapshotFile['mode'] => MODES[gitMode] ?? 'file';

/** A commit's files with their sizes. No content is read. */
export async function listCommit(gitDir: string, commit: string): Promise<TreeContent> {
  const { files, missing } = (await listWithSizes(gitDir, commit)) ?? (await listThenSize(gitDir, commit));
  const guard = entryGuard(`commit ${commit}`);
  for (const { path, size } of files) guard(path, size);
  return { files, missing };
}

/** A commit's tree byte for byte. Only the blobs that the store lacks are read. */
export async function readCommit(gitDir: string, commit: string): Promise<TreeContent> {
  const { files, missing } = await listCommit(gitDir, commit);
  const wanted = files.filter((file) => storedSize(file) === undefined);
  for (const batch of batches(wanted)) {
    const output = await git(gitDir, ['cat-file', '--batch'], idLines(batch));
    let offset = 0;
    for (const file of batch) {
      const start = output.indexOf('\n', offset) + 1;
      storeBlob(file, output.subarray(start, start + file.size));
      offset = start + file.size + 1;
    }
  }
  return { files, missing };
}

/** A commit's tree as `git archive` and GitHub export it. */
export async function exportCommit(gitDir: string, commit: string): Promise<TreeContent> {
  const { missing } = await listTree(gitDir, commit);
  return withTempDir(async (dir) => {
    const archive = join(dir, 'tree.tar');
    const exclusions = missing.map((path) => `:(top,exclude,literal)${path}`);
    await withPlainView(gitDir, (run) =>
      run(['archive', '--format=tar', '--output', archive, commit, ...exclusions]),
    );
    return { files: await readTar(archive, `commit ${commit}`), missing };
  });
}

/** In one command. Nothing if it fails, as in a partial clone that would have to download a file. */
async function listWithSizes(gitDir: string, commit: string): Promise<TreeContent | undefined> {
  const { exitCode, stdout } = await tryGit(gitDir, ['ls-tree', '-r', '-l', '-z', '--full-tree', commit]);
  if (exitCode !== 0) return undefined;
  const content: TreeContent = { files: [], missing: [] };
  for (const [, bits = '', id = '', size, path = ''] of stdout.toString().matchAll(SIZED_ENTRY)) {
    if (size === 'BAD') content.missing.push(path);
    else if (size !== '-') content.files.push({ path, id, mode: fileModeOf(bits), size: Number(size) });
  }
  return content;
}

async function listThenSize(gitDir: string, commit: string): Promise<TreeContent> {
  const { files, missing } = await listTree(gitDir, commit);
  const output = await git(gitDir, ['cat-file', '--batch-check=%(objectsize)'], idLines(files));
  const sizes = output.toString().split('\n');
  return { files: files.map((entry, index) => ({ ...entry, size: Number(sizes[index]) })), missing };
}

async function listTree(gitDir: string, commit: string): Promise<Listing> {
  const [listing, objects] = await Promise.all([
    git(gitDir, ['ls-tree', '-r', '-z', '--full-tree', commit]),
    // Unlike cat-file, this does not make a partial clone download what it lacks.
    git(gitDir, ['rev-list', '--objects', '--quiet', '--missing=print', `${commit}^{tree}`]),
  ]);
  const absent = new Set(objects.toString().match(/(?<=^\?)\w+$/gm));
  const entries = listing
    .toString()
    .split('\0')
    .flatMap((line) => {
      const [, bits = '', id, path] = line.match(/^(\d+) blob (\w+)\t(.+)$/s) ?? [];
      return id && path ? { path, id, mode: fileModeOf(bits) } : [];
    });
  return {
    files: entries.filter(({ id }) => !absent.has(id)),
    missing: entries.filter(({ id }) => absent.has(id)).map(({ path }) => path),
  };
}

function idLines(files: { id: string }[]): string {
  return files.map(({ id }) => `${id}\n`).join('');
}
