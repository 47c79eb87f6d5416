import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { InputError } from '../errors/index.js';
import { repositoryTop, treeGit } from './tree-git.js';
import { SUBMODULE_MODE, type WorkingTree } from './working-tree.js';

const MAX_CONVERTED_BYTES = 16 * 2 ** 20;
const SHA1_DIGITS = 40;

/**
 * What a pull request against `ref` would show, with uncommitted and new files. The files are hashed
 * here, because `git diff` would run the filters that the repository configures.
 */
export async function changedSince({ dir, files }: WorkingTree, ref: string): Promise<Set<string>> {
  const top = repositoryTop(dir);
  if (top === undefined) throw new InputError(`--since ${ref}: ${dir} is not in a git repository.`);
  const { exitCode, stdout, stderr } = await treeGit(dir, top).run(
    'merge-base',
    '--end-of-options',
    ref,
    'HEAD',
  );
  if (exitCode !== 0) {
    const cause = stderr.replace(/^fatal: /, '').trim() || 'it shares no history with HEAD';
    throw new InputError(`--since ${ref}: ${cause}. In CI, check out with full history (fetch-depth: 0).`);
  }
  const before = await blobIds(dir, top, stdout.toString().trim()).catch((cause: unknown) => {
    throw new InputError(
      `--since ${ref}: the merge base's list of files is not in the clone, and a scan fetches nothing. Fetch it first.`,
      { cause },
    );
  });
  const changed = await pLimit(16).map(files, async ({ path, size }) => {
    const id = before.get(path);
    return id !== undefined && (await holdsBlob(join(dir, path), size, id)) ? [] : [path];
  });
  return new Set(changed.flat());
}

/** The id of each file below `dir` at a commit, with those of the submodules that are checked out. */
async function blobIds(dir: string, top: string, commit: string): Promise<Map<string, string>> {
  const ids = new Map<string, string>();
  for (const record of await treeGit(dir, top).records('ls-tree', '-r', '-z', commit)) {
    const [mode, , id = ''] = record.split(/[ \t]/, 3);
    const path = record.slice(record.indexOf('\t') + 1);
    const inner = join(dir, path);
    if (mode !== SUBMODULE_MODE) ids.set(path, id);
    else if (inner.startsWith(`${dir}/`) && repositoryTop(inner) === inner) {
      // A shallow submodule may lack the old commit. All its files then count as changed.
      for (const [name, blob] of await blobIds(inner, inner, id).catch(() => []))
        ids.set(`${path}/${name}`, blob);
    }
  }
  return ids;
}

/** CRLF in the file stands for LF in the blob too, since a checkout may convert line ends. */
async function holdsBlob(path: string, size: number, id: string): Promise<boolean> {
  const blobHash = (bytes: number): ReturnType<typeof createHash> =>
    createHash(id.length === SHA1_DIGITS ? 'sha1' : 'sha256').update(`blob ${bytes}\0`);
  const exact = blobHash(size);
  for await (const chunk of createReadStream(path)) exact.update(chunk as Buffer);
  if (exact.digest('hex') === id) return true;
  if (size > MAX_CONVERTED_BYTES) return false;
  const converted = (await readFile(path, 'latin1')).replaceAll('\r\n', '\n');
  return blobHash(converted.length).update(converted, 'latin1').digest('hex') === id;
}
