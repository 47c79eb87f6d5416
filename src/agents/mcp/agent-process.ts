import { spawn } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const KEPT_OUTPUT_CHARS = 20_000;
const MAX_SWEEPS = 20;
/** Descriptor 3 closes when the harness dies, however it dies, and the command's group then ends too. */
const WATCHED_SHELL = '(read -r _ <&3; kill -9 0) >/dev/null 2>&1 & exec /bin/sh -c "$1" 3<&-';

export interface AgentProcessOptions {
  cwd: string;
  /** Added to this process's environment. */
  env: Record<string, string>;
  input: string;
  /** Text that stands in the environment of this command's processes and of no others. */
  mark: string;
}

export interface AgentProcess {
  /** The exit code, or the name of the signal. */
  exited: Promise<number | string>;
  /** Ends all of its processes, and gives the tail of what they wrote. */
  stop(): Promise<{ stdout: string; stderr: string }>;
}

export function startAgentProcess(command: string, options: AgentProcessOptions): AgentProcess {
  const { cwd, env, input, mark } = options;
  const child = spawn('/bin/sh', ['-c', WATCHED_SHELL, 'sh', command], {
    cwd,
    env: { ...process.env, ...env },
    detached: true,
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
  });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text: string) => {
      output[name] = (output[name] + text).slice(-KEPT_OUTPUT_CHARS);
    });
  }
  // The command need not read its input.
  child.stdin.on('error', () => {});
  child.stdin.end(input);
  const drained = new Promise((resolve) => child.on('close', resolve));

  const killAll = (): void => {
    if (child.pid !== undefined) kill(-child.pid);
    for (let sweep = 0; sweep < MAX_SWEEPS; sweep++) {
      const strays = processesMarked(mark);
      if (strays.length === 0) return;
      strays.forEach(kill);
    }
  };
  // Those that left the group would outlive a harness that exits in a hurry.
  process.setMaxListeners(process.getMaxListeners() + 1).on('exit', killAll);

  return {
    exited: new Promise((resolve) => {
      child.on('exit', (code, signal) => resolve(code ?? String(signal)));
      child.on('error', ({ message }) => resolve(message));
    }),
    async stop() {
      killAll();
      process.off('exit', killAll).setMaxListeners(process.getMaxListeners() - 1);
      await Promise.race([drained, sleep(1000, undefined, { ref: false })]);
      for (const stream of child.stdio) stream?.destroy();
      return output;
    },
  };
}

function kill(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL');
  } catch {
    // It has ended already.
  }
}

/** Coding agents start their shells in sessions of their own, which the group's signal does not reach. */
function processesMarked(mark: string): number[] {
  if (process.platform !== 'linux') return [];
  return readdirSync('/proc')
    .map(Number)
    .filter((pid) => {
      try {
        return pid > 0 && readFileSync(`/proc/${pid}/environ`).includes(mark);
      } catch {
        return false;
      }
    });
}
