import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, readdir } from 'node:fs/promises';
import { constants } from 'node:os';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { programOutput, removeTree } from '../../host/index.js';
import type { ExecRequest, ExecResult, SandboxBackend, SandboxSpec } from '../../sandbox/index.js';

/** Neither root, who writes the reward, nor the agent's user, whose processes may still run. */
const TESTER = { uid: 65534, gid: 65534 };
const MAX_OUTPUT_BYTES = 64 * 2 ** 20;

/**
 * For Harbor's verifier, which is root in a container of its own and can start no other.
 * A mount is a fresh copy at its target, so one sandbox is open at a time.
 */
export function inPlaceBackend(variables: NodeJS.ProcessEnv): SandboxBackend {
  return {
    name: 'docker',
    limitedBy: 'cgroup',
    async open(spec) {
      await empty('/tmp');
      for (const { source, target } of spec.mounts) await mirror(source, target);
      const writable = spec.mounts.filter(({ mode }) => mode === 'writable');
      return {
        async exec(request) {
          for (const { source, target } of writable) await mirror(source, target);
          const result = await runAsTester(spec, request, variables);
          for (const { source, target } of writable) await mirror(target, source);
          return result;
        },
        changes: () => Promise.reject(new Error("the verifier does not track a run's changes")),
        async close() {
          for (const { target } of spec.mounts) await empty(target);
        },
      };
    },
  };
}

async function empty(dir: string): Promise<void> {
  await mkdir(dir, { recursive: true });
  for (const name of await readdir(dir)) await removeTree(join(dir, name));
}

async function mirror(source: string, target: string): Promise<void> {
  await empty(target);
  // Harbor does not carry an empty folder.
  if (existsSync(source)) await programOutput('cp', ['-a', `${source}/.`, target]);
  await programOutput('chown', ['-hR', `${TESTER.uid}:${TESTER.gid}`, target]);
}

async function runAsTester(
  spec: SandboxSpec,
  request: ExecRequest,
  variables: NodeJS.ProcessEnv,
): Promise<ExecResult> {
  const started = performance.now();
  const child = spawn(request.command[0] ?? '', request.command.slice(1), {
    ...TESTER,
    cwd: resolve(spec.workdir, request.cwd ?? '.'),
    env: { ...variables, HOME: '/tmp', ...spec.env, ...request.env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  let limit: ExecResult['limit'];
  let outputBytes = 0;
  const stop = (reached: ExecResult['limit']): void => {
    limit ??= reached;
    child.kill('SIGKILL');
  };
  const output = Promise.all([text(child.stdout), text(child.stderr)]);
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (chunk: Buffer) => {
      outputBytes += chunk.length;
      if (outputBytes > 2 * MAX_OUTPUT_BYTES) stop('output');
    });
  }
  const timer = setTimeout(stop, request.timeoutMs, 'time');
  const exitCode = await new Promise<number>((settle, reject) => {
    child
      .on('error', reject)
      .on('exit', (code, signal) => settle(code ?? 128 + (signal ? constants.signals[signal] : 0)));
  }).finally(() => clearTimeout(timer));
  // As in a sandbox, nothing that a command started outlasts it. Only the tester's own processes get this signal.
  await new Promise((settle) =>
    spawn('bash', ['-c', 'kill -KILL -1'], { ...TESTER, cwd: '/', stdio: 'ignore' }).on('close', settle),
  );
  const [stdout, stderr] = await output;
  return {
    exitCode,
    stdout,
    stderr,
    outputBytes,
    truncated: false,
    limit,
    durationMs: performance.now() - started,
  };
}
