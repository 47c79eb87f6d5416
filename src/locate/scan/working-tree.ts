import { lstatSync, type Stats } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { InputError } from '../../errors/index.js';
import { type ProgramResult, programOutput, runProgram, withTempDir } from '../../host/index.js';
import type { Tree } from '../locators/locator.js';

export interface WorkingTree extends Pick<Tree, 'dir' | 'files'> {
  /** The folder's path within its repository, with a final slash; empty at the top, and outside one. */
  prefix: string;
}

// A repository's own config could name a program for git to run.
const GIT = ['-c', 'core.fsmonitor=false'];

const git = (dir: string, args: string[]): Promise<ProgramResult> =>
  runProgram('git', [...GIT, ...args], { cwd: dir });

async function gitPaths(dir: string, args: string[]): Promise<string[]> {
  return (await programOutput('git', [...GIT, ...args], { cwd: dir })).split('\0').filter(Boolean);
}

/** The regular files at `path` that git does not ignore. Symlinks are never followed. */
export async function readWorkingTree(path: string): Promise<WorkingTree> {
  const target = await realpath(path).catch(() => {
    throw new InputError(`${path}: no such file or folder`);
  });
  const isFolder = (await stat(target)).isDirectory();
  const dir = isFolder ? target : dirname(target);
  const [paths, prefix] = await Promise.all([
    isFolder ? unignoredPaths(dir) : [basename(target)],
    git(dir, ['rev-parse', '--show-prefix']),
  ]);
  const entry = entryReader(dir);
  const files = [...new Set(paths)].sort().flatMap((file) => {
    const stats = entry(file);
    return stats?.isFile() ? { path: file, size: stats.size } : [];
  });
  return { dir, files, prefix: prefix.stdout.toString().replace(/\n$/, '') };
}

/** Git's index may name a file whose folder has since become a symlink, or is gone. */
function entryReader(dir: string): (path: string) => Stats | undefined {
  const folders = new Map([['.', true]]);
  function entry(path: string): Stats | undefined {
    const parent = dirname(path);
    if (!folders.has(parent)) folders.set(parent, entry(parent)?.isDirectory() ?? false);
    return folders.get(parent) ? lstatSync(join(dir, path), { throwIfNoEntry: false }) : undefined;
  }
  return entry;
}

async function unignoredPaths(dir: string): Promise<string[]> {
  const listed = (await inRepository(dir)) ? await repositoryPaths(dir) : await plainFolderPaths(dir);
  // Git lists a repository within a repository as one folder.
  const nested = await Promise.all(
    listed
      .filter(
        (path) =>
          path.endsWith('/') &&
          lstatSync(join(dir, path.slice(0, -1)), { throwIfNoEntry: false })?.isDirectory(),
      )
      .map(async (folder) => (await unignoredPaths(join(dir, folder))).map((path) => folder + path)),
  );
  return [...listed.filter((path) => !path.endsWith('/')), ...nested.flat()];
}

/** A folder that its repository ignores as a whole is scanned by its own rules, since the user named it. */
async function inRepository(dir: string): Promise<boolean> {
  const [top, ignored] = await Promise.all([
    git(dir, ['rev-parse', '--show-prefix']),
    git(dir, ['check-ignore', '--quiet', '--no-index', '.']),
  ]);
  return top.exitCode === 0 && (ignored.exitCode !== 0 || top.stdout.toString().trim() === '');
}

async function repositoryPaths(dir: string): Promise<string[]> {
  const list = (...flags: string[]): Promise<string[]> =>
    gitPaths(dir, ['ls-files', '-z', '--exclude-standard', ...flags]);
  const [tracked, untracked, ignored] = await Promise.all([
    list('--stage'),
    list('--others'),
    list('--cached', '--ignored'),
  ]);
  const hidden = new Set(ignored);
  const trackedPaths = tracked.map(
    (line) => line.slice(line.indexOf('\t') + 1) + (line.startsWith('160000') ? '/' : ''),
  );
  return [...trackedPaths.filter((path) => !hidden.has(path) && path !== './/'), ...untracked];
}

/** An empty repository elsewhere lets git apply the folder's .gitignore files. */
function plainFolderPaths(dir: string): Promise<string[]> {
  return withTempDir(async (gitDir) => {
    await programOutput('git', ['init', '--quiet', '--bare', gitDir]);
    return gitPaths(dir, [
      `--git-dir=${gitDir}`,
      '--work-tree=.',
      'ls-files',
      '-z',
      '--others',
      '--exclude-standard',
    ]);
  });
}

/** What a pull request against `ref` would show, with uncommitted and new files. */
export async function changedSince(dir: string, ref: string): Promise<Set<string>> {
  const { exitCode, stdout, stderr } = await git(dir, ['merge-base', '--end-of-options', ref, 'HEAD']);
  if (exitCode !== 0) {
    const cause = stderr.replace(/^fatal: /, '').trim() || 'it shares no history with HEAD';
    throw new InputError(`--since ${ref}: ${cause}. In CI, check out with full history (fetch-depth: 0).`);
  }
  const changed = await gitPaths(dir, [
    'diff',
    '-z',
    '--name-only',
    '--relative',
    '--no-renames',
    stdout.toString().trim(),
    '--',
  ]);
  return new Set([
    ...changed,
    ...(await gitPaths(dir, ['ls-files', '-z', '--others', '--exclude-standard'])),
  ]);
}
