import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { dirname } from 'node:path';
import { type ProgramOptions, type ProgramResult, runProgram, withoutCredentials } from '../../host/index.js';

/** A repository's own settings can name programs. These outrank the ones that a read would start. */
const NO_PROGRAMS = ['-c', 'core.fsmonitor=false', '-c', 'core.hooksPath=/dev/null'];

const LOCAL_ONLY = {
  // A partial clone would fetch what it lacks, through whatever command its settings name.
  GIT_ALLOW_PROTOCOL: '',
  GIT_NO_LAZY_FETCH: '1',
  // Snapshots are cached by commit id, so a commit has to mean the same in every clone.
  GIT_NO_REPLACE_OBJECTS: '1',
  // A git hook that runs this program has the index of its own repository set.
  GIT_INDEX_FILE: undefined,
};

// A case file may come from a stranger: no helper transports, and no prompt that would hang a run.
const DOWNLOADING = { GIT_ALLOW_PROTOCOL: 'https:http:ssh:git:file', GIT_TERMINAL_PROMPT: '0' };

// The user's line-ending, LFS and filter settings would change the bytes that git writes.
const NO_USER_SETTINGS = {
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_CONFIG_COUNT: '0',
  GIT_ATTR_NOSYSTEM: '1',
  GIT_DIR: undefined,
  GIT_WORK_TREE: undefined,
  LC_ALL: 'C',
};

/** Git that runs no hook and fetches nothing. */
export function runGit(args: string[], options: ProgramOptions = {}): Promise<ProgramResult> {
  return runProgram('git', [...NO_PROGRAMS, ...args], { ...options, env: { ...LOCAL_ONLY, ...options.env } });
}

/** Git in a folder of our own, with none of the user's settings and blind to any repository around it. */
export function runIsolatedGit(cwd: string, args: string[], input?: Buffer): Promise<ProgramResult> {
  const env = { ...NO_USER_SETTINGS, GIT_CEILING_DIRECTORIES: dirname(cwd) };
  return runGit(['-c', 'core.attributesFile=/dev/null', ...args], { cwd, env, input });
}

/** The output of a command that has to succeed. `where` names its repository in the error. */
export async function gitOutput(running: Promise<ProgramResult>, where: string): Promise<Buffer> {
  const { exitCode, stdout, stderr } = await running;
  if (exitCode !== 0) throw new Error(`git failed in ${where}: ${gitComplaint(stderr)}`);
  return stdout;
}

/** For commands that read objects and refs. One that applies attributes needs `withPlainView` too. */
export function tryGit(gitDir: string, args: string[], input?: string): Promise<ProgramResult> {
  return runGit([`--git-dir=${gitDir}`, ...args], { input });
}

export function git(gitDir: string, args: string[], input?: string): Promise<Buffer> {
  return gitOutput(tryGit(gitDir, args, input), gitDir);
}

/** As `git`, for a command that answers while its input stays open. */
export function startGit(gitDir: string, args: string[]): ChildProcessWithoutNullStreams {
  const env = { ...process.env, ...LOCAL_ONLY };
  return spawn('git', [...NO_PROGRAMS, `--git-dir=${gitDir}`, ...args], { env });
}

/** Only for a clone of our own, since it follows that clone's settings. */
export function tryFetch(gitDir: string, args: string[]): Promise<ProgramResult> {
  const fetch = ['-c', 'gc.auto=0', 'fetch', '--quiet', '--force'];
  return runGit([`--git-dir=${gitDir}`, ...fetch, ...args], { env: DOWNLOADING });
}

export function gitComplaint(stderr: string): string {
  return withoutCredentials(stderr.match(/^(?:fatal|error): (.*)$/m)?.[1] ?? stderr.trim());
}
