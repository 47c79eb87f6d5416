import { spawn } from 'node:child_process';
import { constants } from 'node:os';
import { errorCode, SetupError } from '../errors/index.js';
import { redact } from './redact.js';

export interface ProgramOptions {
  cwd?: string;
  /** Added to this process's environment. */
  env?: Record<string, string | undefined>;
  input?: string | Uint8Array;
  signal?: AbortSignal;
  /** In a process group of its own, all of which `signal` ends. For a shell command line. */
  group?: boolean;
}

export interface ProgramResult {
  /** 128 plus the signal's number when a signal ended it. */
  exitCode: number;
  stdout: Buffer;
  stderr: string;
}

/** Runs one of the user's own programs, such as git or npm. Code under test runs in a sandbox instead. */
export function runProgram(
  program: string,
  args: string[],
  options: ProgramOptions = {},
): Promise<ProgramResult> {
  const { cwd, env, input, signal, group } = options;
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, { cwd, env: { ...process.env, ...env }, signal, detached: group });
    const killGroup = (): void => {
      try {
        if (group && child.pid !== undefined) process.kill(-child.pid, 'SIGKILL');
      } catch {
        // The group has ended by itself.
      }
    };
    child.on('exit', killGroup).on('error', killGroup);
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    child.stdout.on('data', (chunk: Buffer) => stdout.push(chunk));
    child.stderr.on('data', (chunk: Buffer) => stderr.push(chunk));
    // A program may exit before it has read its input; its exit code tells what happened.
    child.stdin.on('error', () => {});
    child.stdin.end(input);
    child.on('error', (cause) =>
      reject(
        errorCode(cause) === 'ENOENT'
          ? new SetupError(`${program} is not on PATH. Install it; \`vulntrial doctor\` says how.`, { cause })
          : cause,
      ),
    );
    child.on('close', (code, killedBy) =>
      resolve({
        exitCode: code ?? 128 + (killedBy ? constants.signals[killedBy] : 0),
        stdout: Buffer.concat(stdout),
        stderr: Buffer.concat(stderr).toString(),
      }),
    );
  });
}

/** The output of a program that has to succeed. */
export async function programOutput(
  program: string,
  args: string[],
  options?: ProgramOptions,
): Promise<string> {
  const { exitCode, stdout, stderr } = await runProgram(program, args, options);
  if (exitCode === 0) return stdout.toString();
  const lastLines = (stderr.trim() || stdout.toString().trim()).split('\n').slice(-6).join('\n');
  throw new Error(`${program} exited with ${exitCode}: ${redact(lastLines)}`);
}
