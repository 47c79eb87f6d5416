import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { findProgram, packagePath, programOutput, runProgram } from '../../dist/host/index.js';

export const INSPECT_VERSION = '0.3.298';
const REQUIREMENTS = [`inspect-ai==${INSPECT_VERSION}`, 'openai==3.76.1'];
const ROOT = '/workspace/repo';

// What scripts/install-test-tools.sh has set up, if it has been run: Docker's clients, and Podman's settings.
const TOOLS = process.env.VULNTRIAL_TEST_TOOLS ?? packagePath('.test-tools');
process.env.PATH = [join(TOOLS, 'bin'), process.env.PATH].join(delimiter);
if (existsSync(join(TOOLS, 'containers.conf')))
  process.env.CONTAINERS_CONF ??= join(TOOLS, 'containers.conf');

/** A virtual environment of its own, made on first use. */
export async function inspectPython() {
  const home = join(TOOLS, 'inspect');
  const [python, mark] = [join(home, 'bin/python'), join(home, '.installed')];
  if (existsSync(mark) && readFileSync(mark, 'utf8') === REQUIREMENTS.join(' ')) return python;
  console.error(`Installing with pip into ${home}: ${REQUIREMENTS.join(' ')}`);
  await programOutput('python3', ['-m', 'venv', '--clear', home]);
  await programOutput(python, ['-m', 'pip', 'install', '--quiet', ...REQUIREMENTS]);
  writeFileSync(mark, REQUIREMENTS.join(' '));
  return python;
}

/** With `image`, in its Docker sandbox on Podman; without, in none. */
export async function runInspect({ repositories, url, work, image }) {
  const dir = mkdtempSync(join(work, 'inspect-'));
  const trials = repositories.map((repository) => {
    const compose = join(dir, `${repository.name.replace(/\W/g, '-')}-compose.yaml`);
    // With no grace period, Inspect is not charged for waiting on a container that ignores SIGTERM.
    const service = {
      image,
      'x-local': true,
      command: 'tail -f /dev/null',
      network_mode: 'none',
      stop_grace_period: '0s',
      working_dir: ROOT,
      volumes: [`${repository.dir}:${ROOT}:ro`],
    };
    writeFileSync(compose, JSON.stringify({ services: { default: service } }));
    return { dir: repository.dir, compose };
  });
  const run = async (more) =>
    programOutput(
      await inspectPython(),
      [packagePath('bench/harness/inspect_task.py'), JSON.stringify({ trials, sandboxed: Boolean(image) })],
      {
        cwd: dir,
        env: { BENCH_BASE_URL: url, BENCH_API_KEY: 'none', XDG_DATA_HOME: dir, XDG_CACHE_HOME: dir, ...more },
      },
    );
  await (image ? withDockerOnPodman(dir, run) : run());
}

/** Docker's own client and Compose, against Podman's implementation of Docker's API on a private socket. */
async function withDockerOnPodman(dir, use) {
  const compose = findProgram('docker-compose');
  if (!compose || !findProgram('docker') || !findProgram('podman'))
    throw new Error('it needs podman, docker and docker-compose on PATH');
  mkdirSync(join(dir, 'cli-plugins'));
  symlinkSync(compose, join(dir, 'cli-plugins/docker-compose'));
  const socket = join(dir, 'engine');
  const service = spawn('podman', ['system', 'service', '--time=120', `unix://${socket}`], {
    stdio: 'ignore',
  });
  const exited = once(service, 'exit');
  try {
    for (let tries = 0; tries < 200 && !existsSync(socket); tries++) await sleep(50);
    await use({ DOCKER_HOST: `unix://${socket}`, DOCKER_CONFIG: dir, DOCKER_CONTEXT: undefined });
  } finally {
    service.kill();
    await exited;
  }
}

/** VLoc Bench's way, with none of its Python: one container a trial, and one exec a command. */
export async function runOneExecEach({ repositories, url, image }) {
  for (const { dir } of repositories) {
    const start = [
      'run',
      '--detach',
      '--pull=never',
      '--network=none',
      `--volume=${dir}:${ROOT}:ro`,
      `--workdir=${ROOT}`,
      image,
      'sleep',
      '600',
    ];
    const container = (await programOutput('podman', start)).trim();
    try {
      for (const messages = []; ; ) {
        const reply = await fetch(`${url}/chat/completions`, {
          method: 'POST',
          body: JSON.stringify({ messages }),
        });
        const [call] = (await reply.json()).choices[0].message.tool_calls ?? [];
        if (!call) break;
        const { stdout } = await runProgram('podman', [
          'exec',
          container,
          'bash',
          '-c',
          JSON.parse(call.function.arguments).command,
        ]);
        messages.push({ role: 'tool', content: stdout.toString().slice(0, 2000) });
      }
    } finally {
      await programOutput('podman', ['rm', '--force', '--time=0', container]);
    }
  }
}
