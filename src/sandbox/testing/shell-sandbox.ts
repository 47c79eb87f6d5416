import { randomInt } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { onTestFinished } from 'vitest';
import { type ExecRequest, type SandboxChoice, type SandboxSpec, selectBackend } from '../index.js';
import { readKernelFile } from '../limits/limits.js';

/** A sandbox that closes with the test, and `sh` to run a line of bash in it. */
export async function shellSandbox(choice: SandboxChoice, spec: Partial<SandboxSpec> = {}) {
  const sandbox = await (await selectBackend(choice)).open({ mounts: [], workdir: '/tmp', ...spec });
  onTestFinished(() => sandbox.close());
  const sh = (script: string, request: Partial<ExecRequest> = {}) =>
    sandbox.exec({ command: ['bash', '-c', script], timeoutMs: 120_000, ...request });
  return { sandbox, sh };
}

/** A long `sleep` that can be told apart among the host's processes. */
export function markedSleep() {
  const seconds = `200.${randomInt(2 ** 40)}`;
  const pids = () =>
    readdirSync('/proc')
      .filter((pid) => readKernelFile(`/proc/${pid}/cmdline`) === `sleep\0${seconds}\0`)
      .map(Number);
  return { command: `sleep ${seconds}`, pids };
}

export const PATIENTLY = { timeout: 60_000, interval: 50 };
