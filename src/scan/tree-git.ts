import { existsSync, realpathSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { type ProgramOptions, type ProgramResult, programOutput, runProgram } from '../host/index.js';

// A scanned folder may come from a stranger, with a git config that names programs. Git therefore gets
// only commands that read names and objects: none that converts a file, writes the index or fetches.

type ReadingCommand = 'check-ignore' | 'ls-files' | 'ls-tree' | 'merge-base' | 'rev-parse';

const SETTINGS = ['-c', 'core.fsmonitor=false', '-c', 'core.hooksPath=/dev/null'];
const ENVIRONMENT = {
  // A partial clone fetches what it lacks, through a program that its config may name.
  GIT_ALLOW_PROTOCOL: '',
  GIT_NO_LAZY_FETCH: '1',
  // A git hook that runs a scan has this set, as a path from the top of its own repository.
  GIT_INDEX_FILE: undefined,
};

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
  const fixed = [...SETTINGS, `--git-dir=${gitDir}`, `--work-tree=${top}`];
  const options = { ...gitOptions(top), cwd: dir };
  return {
    run: (...args) => runProgram('git', [...fixed, ...args], options),
    records: async (...args) =>
      (await programOutput('git', [...fixed, ...args], options)).split('\0').filter(Boolean),
  };
}

export function gitOptions(dir: string): ProgramOptions {
  return { env: { ...ENVIRONMENT, PATH: splitSearchPath(dir).outside.join(delimiter) } };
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
