import { type ProgramResult, runProgram } from '../../host/index.js';
import { withoutCredentials } from './clone-location.js';

/** A repository's own settings can name programs. These outrank the ones that a read would start. */
const NO_PROGRAMS = ['-c', 'core.fsmonitor=false', '-c', 'core.hooksPath=/dev/null'];

const LOCAL_ONLY = {
  // A partial clone would fetch what it lacks, through whatever command its settings name.
  GIT_ALLOW_PROTOCOL: '',
  GIT_NO_LAZY_FETCH: '1',
  // Snapshots are cached by commit id, so a commit has to mean the same in every clone.
  GIT_NO_REPLACE_OBJECTS: '1',
};

// A case file may come from a stranger: no helper transports, and no prompt that would hang a run.
const DOWNLOADING = { GIT_ALLOW_PROTOCOL: 'https:http:ssh:git:file', GIT_TERMINAL_PROMPT: '0' };

/** For commands that read objects and refs. One that applies attributes needs `withPlainView` too. */
export function tryGit(gitDir: string, args: string[], input?: string): Promise<ProgramResult> {
  return runProgram('git', [`--git-dir=${gitDir}`, ...NO_PROGRAMS, ...args], { env: LOCAL_ONLY, input });
}

export async function git(gitDir: string, args: string[], input?: string): Promise<Buffer> {
  const { exitCode, stdout, stderr } = await tryGit(gitDir, args, input);
  if (exitCode !== 0) throw new Error(`git failed in ${gitDir}: ${gitComplaint(stderr)}`);
  return stdout;
}

/** Only for a clone of our own, since it follows that clone's settings. */
export function tryFetch(gitDir: string, args: string[]): Promise<ProgramResult> {
  const fetch = ['-c', 'gc.auto=0', 'fetch', '--quiet', '--force'];
  return runProgram('git', [`--git-dir=${gitDir}`, ...NO_PROGRAMS, ...fetch, ...args], { env: DOWNLOADING });
}

export function gitComplaint(stderr: string): string {
  return withoutCredentials(stderr.match(/^(?:fatal|error): (.*)$/m)?.[1] ?? stderr.trim());
}
