import { spawn } from 'node:child_process';
import { copyFile, mkdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { runProgram } from '../../host/index.js';
import { createWorkspace, HOME_PATH, normalTarget, type Workspace } from '../files/workspace.js';
import { clientSettings, NO_CLIENT_SETTINGS } from '../host-access/client-settings.js';
import { hasKvm } from '../host-access/kvm.js';
import { eventMonitor, type LimitEvents, resolveLimits } from '../limits/limits.js';
import { watchdog } from '../limits/watchdog.js';
import { isAbandoned, NAME_PREFIX, ownedName } from '../owner-name.js';
import type { Mount, Sandbox, SandboxSpec } from '../sandbox.js';
import type { Launch } from '../session/session.js';
import { BASE_ENV, SessionSandbox } from '../session/session-sandbox.js';
import { type Container, runArguments } from './arguments.js';
import type { Engine } from './engine.js';
import { packageFoldersOf } from './images.js';
import { proxyVariables } from './proxies.js';

export async function openContainer(
  engine: Engine,
  { image, registryTokens }: { image: string; registryTokens: boolean },
  spec: SandboxSpec,
): Promise<Sandbox> {
  const limits = resolveLimits(spec.limits);
  const workdir = normalTarget(spec.workdir);
  const network = spec.network ?? false;
  const clients = network ? await clientSettings(registryTokens) : NO_CLIENT_SETTINGS;
  // Files that a command writes must belong to the user. On macOS the file sharing sees to that.
  const asRoot = engine.rootless || process.platform !== 'linux' || process.getuid?.() === 0;
  const user = asRoot ? '0:0' : `${process.getuid?.()}:${process.getgid?.()}`;
  const workspace = await createWorkspace(spec.mounts, 'copy', clients.files);
  const hidden = spec.hidePackages ? packageFoldersOf(image, spec.hidePackages) : [];
  const proxies = network ? proxyVariables(clients.env) : {};
  return SessionSandbox.open({
    workspace,
    workdir,
    env: { ...BASE_ENV, ...(!asRoot && { HOME: HOME_PATH }), ...proxies, ...clients.env, ...spec.env },
    writeBytes: limits.writeBytes,
    async launch() {
      const source = join(workspace.dir, 'empty');
      await mkdir(source, { recursive: true });
      const masks = hidden.map((target): Mount => ({ source, target, mode: 'read-only' }));
      const mounts = [...(await settingsMounts(clients.paths, workspace)), ...masks, ...workspace.mounts];
      const kvm = spec.kvm === true && hasKvm();
      return launch(engine, { name: ownedName(), image, user, mounts, network, kvm, limits }, workspace.dir);
    },
  });
}

/** Files are mounted from copies, since an engine in a virtual machine sees only some of the host's folders. */
function settingsMounts(paths: string[], workspace: Workspace): Promise<Mount[]> {
  return Promise.all(
    paths.map(async (path, index): Promise<Mount> => {
      const source = (await stat(path)).isFile() ? join(workspace.dir, `setting-${index}`) : path;
      if (source !== path) await copyFile(path, source);
      return { source, target: path, mode: 'read-only' };
    }),
  );
}

function launch(engine: Engine, container: Container, cwd: string): Launch {
  const { program } = engine;
  // Detached, because Ctrl-C is for the harness, which then ends its commands in order.
  // Podman leaves a file named `oom` in its own folder when memory runs out, so that is not the user's.
  const child = spawn(program, runArguments(engine, container), { detached: true, cwd });
  const remove = (): Promise<void> => removeContainers(program, [container.name]);
  // Gives 0 once the container has gone.
  const inspect = async (field: string, ...flags: string[]): Promise<number> => {
    const query = ['container', 'inspect', ...flags, `--format={{json .${field}}}`, container.name];
    return Number((await runProgram(program, query).catch(() => undefined))?.stdout) || 0;
  };
  let pid: Promise<number> | undefined;
  const firstProcess = (): Promise<number> => (pid ??= inspect('State.Pid'));
  return {
    name: engine.name,
    child,
    async monitor() {
      if (engine.cgroups) return eventMonitor(reportedEvents);
      return watchdog(await firstProcess(), container.limits);
    },
    pid: async () => (await firstProcess()) || undefined,
    layerBytes: () => inspect('SizeRw', '--size'),
    async kill() {
      await remove().catch(() => {});
      child.kill('SIGKILL');
    },
    release: async (endedCleanly) => (endedCleanly ? undefined : remove()),
  };
}

function reportedEvents(report?: string): LimitEvents | undefined {
  if (!report) return undefined;
  return {
    memory: Number(/:oom_kill=(\d+)/.exec(report)?.[1] ?? 0),
    processes: Number(/pids\.events:max=(\d+)/.exec(report)?.[1] ?? 0),
  };
}

/** A container ends by itself when its harness dies. This is for one that could not, as after a power cut. */
export async function removeAbandonedContainers({ program }: Engine): Promise<void> {
  const list = ['ps', '--all', `--filter=name=${NAME_PREFIX}`, '--format={{.Names}}'];
  const names = (await runProgram(program, list)).stdout.toString().split('\n').filter(isAbandoned);
  if (names.length > 0) await removeContainers(program, names);
}

async function removeContainers(program: string, names: string[]): Promise<void> {
  // Podman's `rm --force` would first wait ten seconds for a SIGTERM to work.
  await runProgram(program, ['kill', ...names]);
  await runProgram(program, ['rm', '--force', '--volumes', ...names]);
}
