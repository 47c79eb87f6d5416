import { existsSync, realpathSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { gitOutput, runGit } from '../cases/git/run-git.js';
import type { ProgramOptions, ProgramResult } from '../host/index.js';

// A scanned folder may come from a stranger, with a git config that names programs. Git therefore gets
// only commands that read names and objects: none that converts a file, writes the index or fetches.

type ReadingCommand = 'check-ignore' | 'ls-files' | 'ls-tree' | 'merge-base' | 'rev-parse';

export interface TreeGit {
  run(command: ReadingCommand, ...args: string[]): Promise<ProgramResult>;
  /** The NUL-separated records of a command that has to succeed. */
  records(command: ReadingCommand, ...args: string[]): Promise<string[]>;
}

/**
 * The nearest folder with a `.git`. Git's own search would also stop at a folder that is laid out as
 * a bare repository, and a project can commit such a folder, config included.
 */
export function repositoryTop(dir: string): string | undefined {
  if (existsSync(join(dir, '.git'))) return dir;
  return dirname(dir) === dir ? undefined : repositoryTop(dirname(dir));
}

/** Git in `dir`, which is a folder of the work tree at `top`. */
export function treeGit(dir: string, top: string, gitDir: string = join(top, '.git')): TreeGit {
  const run: TreeGit['run'] = (...args) =>
    runGit([`--git-dir=${gitDir}`, `--work-tree=${top}`, ...args], { ...gitOptions(top), cwd: dir });
  return {
    run,
    records: async (...args) => (await gitOutput(run(...args), dir)).toString().split('\0').filter(Boolean),
  };
}

export function gitOptions(dir: string): ProgramOptions {
  return { env: { PATH: splitSearchPath(dir).outside.join(delimiter) } };
}

/**
 * The folders of PATH, parted by whether the project at `path` can put a program there. It can in
 * a relative one, and in its own `node_modules/.bin`, which `npx` adds.
 */
export function splitSearchPath(path: string): { inside: string[]; outside: string[] } {
  const real = (each: string): string => (existsSync(each) ? realpathSync(each) : resolve(each));
  const project = repositoryTop(real(path)) ?? real(path);
  const isInside = (entry: string): boolean =>
    !isAbsolute(entry) || [entry, real(entry)].some((each) => `${each}/`.startsWith(`${project}/`));
  const entries = (process.env.PATH ?? '').split(delimiter);
  return {
    inside: entries.filter(isInside).map((entry) => resolve(entry)),
    outside: entries.filter((entry) => !isInside(entry)),
  };
}
