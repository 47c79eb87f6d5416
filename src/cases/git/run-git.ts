import { type ProgramResult, runProgram } from '../../host/index.js';
import { withoutCredentials } from './clone-location.js';

// A case file may come from a stranger: no helper transports, and no prompt that would hang a run.
const ENVIRONMENT = { GIT_ALLOW_PROTOCOL: 'https:http:ssh:git:file', GIT_TERMINAL_PROMPT: '0' };

export function tryGit(gitDir: string, args: string[], input?: string): Promise<ProgramResult> {
  return runProgram('git', [`--git-dir=${gitDir}`, ...args], { env: ENVIRONMENT, input });
}

export async function git(gitDir: string, args: string[], input?: string): Promise<Buffer> {
  const { exitCode, stdout, stderr } = await tryGit(gitDir, args, input);
  if (exitCode !== 0) throw new Error(`git failed in ${gitDir}: ${gitComplaint(stderr)}`);
  return stdout;
}

export function gitComplaint(stderr: string): string {
  return withoutCredentials(stderr.match(/^(?:fatal|error): (.*)$/m)?.[1] ?? stderr.trim());
}
