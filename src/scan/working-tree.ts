import { lstatSync, type Stats } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, relative } from 'node:path';
import { gitOutput, runGit } from '../cases/git/run-git.js';
import { InputError } from '../errors/index.js';
import { withTempDir } from '../host/index.js';
import type { Tree } from '../locate/locators/locator.js';
import { gitOptions, repositoryTop, type TreeGit, treeGit } from './tree-git.js';

export interface WorkingTree extends Required<Pick<Tree, 'dir' | 'files'>> {
  /** The folder's path within its repository, with a final slash; empty at the top, and outside one. */
  prefix: string;
}

export const SUBMODULE_MODE = '160000';
/** An index that came with the folder may name anything. */
const NOT_IN_TREE = /^\/|(^|\/)(\.\.?|\.git)(\/|$)/;

/** The regular files at `path` that git does not ignore. Symlinks are never followed. */
export async function readWorkingTree(path: string): Promise<WorkingTree> {
  const target = await realpath(path).catch(() => {
    throw new InputError(`${path}: no such file or folder`);
  });
  const isFolder = (await stat(target)).isDirectory();
  const dir = isFolder ? target : dirname(target);
  const paths = isFolder ? await unignoredPaths(dir) : [basename(target)];
  const within = relative(repositoryTop(dir) ?? dir, dir);
  const entry = entryReader(dir);
  const files = [...new Set(paths)].sort().flatMap((file) => {
    const stats = entry(file);
    return stats?.isFile() ? { path: file, size: stats.size } : [];
  });
  return { dir, files, prefix: within && `${within}/` };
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
  const git = await repositoryOf(dir);
  const listed = (await (git ? repositoryPaths(git) : plainFolderPaths(dir))).filter(
    (path) => !NOT_IN_TREE.test(path),
  );
  // Git lists a repository within a repository as one folder.
  const isFolder = (path: string): boolean | undefined =>
    path.endsWith('/') && lstatSync(join(dir, path.slice(0, -1)), { throwIfNoEntry: false })?.isDirectory();
  const pathsIn = async (folder: string): Promise<string[]> =>
    (await unignoredPaths(join(dir, folder))).map((path) => folder + path);
  const nested = await Promise.all(listed.filter(isFolder).map(pathsIn));
  return [...listed.filter((path) => !path.endsWith('/')), ...nested.flat()];
}

/** A folder that its repository ignores as a whole is scanned by its own rules, since the user named it. */
async function repositoryOf(dir: string): Promise<TreeGit | undefined> {
  const top = repositoryTop(dir);
  if (top === undefined) return undefined;
  const git = treeGit(dir, top);
  const [valid, ignored] = await Promise.all([
    git.run('rev-parse', '--git-dir'),
    git.run('check-ignore', '--quiet', '--no-index', '.'),
  ]);
  return valid.exitCode === 0 && (ignored.exitCode !== 0 || dir === top) ? git : undefined;
}

async function repositoryPaths(git: TreeGit): Promise<string[]> {
  const list = (...flags: string[]): Promise<string[]> =>
    git.records('ls-files', '-z', '--exclude-standard', ...flags);
  const [tracked, untracked, ignored] = await Promise.all([
    list('--stage'),
    list('--others'),
    list('--cached', '--ignored'),
  ]);
  const hidden = new Set(ignored);
  const trackedPaths = tracked.map(
    (line) => line.slice(line.indexOf('\t') + 1) + (line.startsWith(SUBMODULE_MODE) ? '/' : ''),
  );
  return [...trackedPaths.filter((path) => !hidden.has(path)), ...untracked];
}

/** An empty repository elsewhere lets git apply the folder's .gitignore files. */
function plainFolderPaths(dir: string): Promise<string[]> {
  return withTempDir(async (gitDir) => {
    await gitOutput(runGit(['init', '--quiet', '--bare', gitDir], gitOptions(dir)), gitDir);
    return treeGit(dir, dir, gitDir).records('ls-files', '-z', '--others', '--exclude-standard');
  });
}
