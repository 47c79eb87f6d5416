import { join } from 'node:path';
import { gitOutput, runIsolatedGit } from '../../cases/index.js';
import { InputError } from '../../errors/index.js';
import { decodeText, type ProgramResult, withTempDir } from '../../host/index.js';
import { type Changes, type FileEntry, NO_CHANGES, readEntry, sameEntry, writeEntries } from './changes.js';

const GIT_MODES = { file: '100644', executable: '100755', symlink: '120000' };

/** The changes as a diff that `git apply` takes, binary files and modes included. */
export async function patchFromChanges(baseDir: string, changes: Changes): Promise<Buffer> {
  if (changes.size === 0) return Buffer.alloc(0);
  const before = await readEntries(baseDir, [...changes.keys()]);
  return withTempDir(async (dir) => {
    const run = (args: string[], input?: Buffer): Promise<Buffer> =>
      gitOutput(git(dir, ['--git-dir=.', ...args], input), dir);
    await run(['init', '--quiet', '--bare', '--template=']);
    await run(
      ['fast-import', '--quiet'],
      Buffer.concat([...commit('before', before), ...commit('after', changes)]),
    );
    return run(['diff-tree', '--patch', '--binary', '--no-renames', 'before', 'after']);
  });
}

/** What a diff does to a tree, which is only read. `where` names the diff in an error. */
export async function changesFromPatch(baseDir: string, patch: Buffer, where: string): Promise<Changes> {
  const text = decodeText(patch);
  if (text.trim() === '') return NO_CHANGES;
  const exact = await apply(baseDir, patch);
  if (typeof exact !== 'string') return exact;
  // An editor may have changed the line ends or the encoding, or dropped the last newline.
  const resaved = await apply(baseDir, Buffer.from(text.replace(/\r\n?/g, '\n').replace(/\n?$/, '\n')));
  if (typeof resaved !== 'string') return resaved;
  throw new InputError(`${where}: does not apply to the vulnerable tree (${resaved})`);
}

/** The changes, or git's complaint. */
function apply(baseDir: string, patch: Buffer): Promise<Changes | string> {
  return withTempDir(async (dir) => {
    const tree = join(dir, 'tree');
    const listed = async (...flags: string[]): Promise<string[]> => {
      const { stdout } = await git(dir, ['apply', '--numstat', '-z', ...flags], patch);
      const lines = stdout.toString().split('\0');
      return lines.flatMap((line) => line.match(/^[\d-]+\t[\d-]+\t(.+)$/s)?.[1] ?? []);
    };
    // Of a rename, each direction lists one name.
    const paths = [...new Set([...(await listed()), ...(await listed('--reverse'))])];
    const outside = paths.find((path) => path.split('/').some((part) => part === '..' || part === ''));
    if (outside) return `${outside} is outside the tree`;
    const before = await readEntries(baseDir, paths);
    await writeEntries(tree, before);

    // A diff made without --binary names such files and does not hold them.
    const withoutData = [
      ...patch.toString().matchAll(/^Binary files (?:a\/(.+)|.+) and (?:b\/(.+)|.+) differ$/gm),
    ];
    const excluded = withoutData.map(([, old, current]) => `--exclude=${current ?? old}`);
    const { exitCode, stderr } = await git(tree, ['apply', '--whitespace=nowarn', ...excluded], patch);
    if (exitCode !== 0)
      return stderr
        .trim()
        .replace(/^error: /gm, '')
        .replaceAll('\n', '; ');
    const after = [...(await readEntries(tree, paths))];
    return new Map(after.filter(([path, entry]) => !sameEntry(entry, before.get(path) ?? null)));
  });
}

export async function readEntries(root: string, paths: readonly string[]): Promise<Changes> {
  const entries = new Map<string, FileEntry | null>();
  for (const path of paths) entries.set(path, await readEntry(root, path));
  return entries;
}

/** A root commit in git's fast-import format. */
function commit(branch: string, entries: Changes): Buffer[] {
  const files = [...entries].flatMap(([path, entry]) => {
    if (!entry) return [];
    const quoted = path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n');
    return [
      `M ${GIT_MODES[entry.mode]} inline "${quoted}"\ndata ${entry.content.length}\n`,
      entry.content,
      '\n',
    ];
  });
  const header = `commit refs/heads/${branch}\ncommitter vulntrial <> 0 +0000\ndata 0\n`;
  return [header, ...files, '\n'].map((part) => Buffer.from(part));
}

function git(cwd: string, args: string[], input?: Buffer): Promise<ProgramResult> {
  return runIsolatedGit(cwd, ['-c', 'core.protectNTFS=false', '-c', 'core.quotePath=false', ...args], input);
}
