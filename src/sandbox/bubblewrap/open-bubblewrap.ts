import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { machine } from 'node:os';
import { basename, join } from 'node:path';
import type { Readable } from 'node:stream';
import { findProgram, readAsset } from '../../host/index.js';
import { createWorkspace, HOME_PATH, isWithin, normalTarget, type Overlay } from '../files/workspace.js';
import { clientSettings, NO_CLIENT_SETTINGS } from '../host-access/client-settings.js';
import { NO_MASKS, packageMasks } from '../host-access/installed-packages.js';
import { hasKvm } from '../host-access/kvm.js';
import { isSystemPath, SYSTEM_PATH } from '../host-access/system-paths.js';
import { resolveToolchain } from '../host-access/toolchain.js';
import type { Limiter } from '../limits/find-limiter.js';
import { type Limits, resolveLimits } from '../limits/limits.js';
import type { Mount, Sandbox, SandboxSpec } from '../sandbox.js';
import type { Launch } from '../session/session.js';
import { BASE_ENV, LOOP_SCRIPT, LOOP_SHELL, SessionSandbox } from '../session/session-sandbox.js';
import { bubblewrapArguments, type Layout, SANDBOX_UID } from './arguments.js';
import { maskInheritedDescriptors } from './inherited-descriptors.js';

/** This machine's bubblewrap and what it can do. */
export interface Bubblewrap {
  program: string;
  overlayBy: Overlay['type'];
  disableUserns: boolean;
  limiter: Limiter;
  registryTokens: boolean;
}

const ETC_FILES = {
  passwd: `root:x:0:0::/root:/bin/sh\nsandbox:x:${SANDBOX_UID}:${SANDBOX_UID}::${HOME_PATH}:/bin/sh\n`,
  group: `root:x:0:\nsandbox:x:${SANDBOX_UID}:\n`,
  hosts: '127.0.0.1 localhost sandbox\n::1 localhost\n',
  empty: '',
};

const NATIVE_BUILD_TOOL = /^(clang|gcc|g\+\+|cc|c\+\+|cmake)/;

export async function openBubblewrap(bubblewrap: Bubblewrap, spec: SandboxSpec): Promise<Sandbox> {
  const limits = resolveLimits(spec.limits);
  const workdir = normalTarget(spec.workdir);
  const network = spec.network ?? false;
  const toolchains = await Promise.all((spec.toolchains ?? []).map(resolveToolchain));
  const clients = network ? await clientSettings(bubblewrap.registryTokens) : NO_CLIENT_SETTINGS;
  const fromHost = pathsToMount([...toolchains.flatMap(({ paths }) => paths), ...clients.paths], spec.mounts);
  const masks = spec.hidePackages ? await packageMasks(fromHost, toolchains, spec.hidePackages) : NO_MASKS;
  const binFolders = toolchains
    .flatMap((each) => each.binFolders)
    .filter((path) => !SYSTEM_PATH.includes(path));
  const PATH = [...new Set([...binFolders, ...SYSTEM_PATH])].join(':');

  const inPlace = fromHost.map((path): Mount => ({ source: path, target: path, mode: 'read-only' }));
  const workspace = await createWorkspace([...inPlace, ...spec.mounts], bubblewrap.overlayBy, clients.files);
  const kvm = spec.kvm === true && hasKvm();
  const layout = { workspace, network, kvm, masks, links: toolchains.flatMap(({ links }) => links) };
  return SessionSandbox.open({
    workspace,
    workdir,
    env: { ...BASE_ENV, PATH, HOME: HOME_PATH, USER: 'sandbox', ...clients.env, ...spec.env },
    writeBytes: limits.writeBytes,
    launch: () => launch(bubblewrap, layout, limits, addressLayout(spec)),
  });
}

/**
 * What starts a sandbox that builds native code with address randomisation off. Sanitizers before LLVM 18
 * die at start, at random, where `vm.mmap_rnd_bits` is above 28, and only root can read that setting.
 */
function addressLayout({ toolchains = [] }: SandboxSpec): string[] {
  const builds = toolchains.some((program) => NATIVE_BUILD_TOOL.test(basename(program)));
  const setarch = builds && findProgram('setarch', SYSTEM_PATH.join(':'));
  return setarch ? [setarch, machine(), '-R'] : [];
}

/** The paths that no other mount already shows in their own place. */
function pathsToMount(paths: string[], requested: Mount[]): string[] {
  const inPlace = requested.filter(({ source, target }) => source === target).map(({ target }) => target);
  return paths
    .filter((path) => !isSystemPath(path) && !inPlace.some((folder) => isWithin(path, folder)))
    .filter((path) => !paths.some((other) => other !== path && isWithin(path, other)));
}

async function launch(
  { program, disableUserns, limiter }: Bubblewrap,
  layout: Omit<Layout, 'etc' | 'disableUserns'>,
  limits: Limits,
  starter: string[],
): Promise<Launch> {
  const dir = mkdtempSync(join(layout.workspace.dir, 'session-'));
  for (const [name, text] of Object.entries(ETC_FILES)) writeFileSync(join(dir, name), text);
  for (const name of ['shm', 'nothing']) mkdirSync(join(dir, name));
  const shm: Mount = { source: join(dir, 'shm'), target: '/dev/shm', mode: 'writable' };
  const workspace = { ...layout.workspace, mounts: [shm, ...layout.workspace.mounts] };
  const options = bubblewrapArguments({ ...layout, workspace, disableUserns, etc: dir });
  // In a file, since systemd-run would expand a `$` in a path.
  writeFileSync(join(dir, 'options'), `${options.join('\0')}\0`);

  const { joinFiles, wrapper, monitor, release } = await limiter.confine(limits);
  const launcher = ['-c', readAsset('sandbox/launch-bubblewrap.sh'), 'launch', dir, ...joinFiles, '--'];
  const command = [program, '--args', '4', ...starter, LOOP_SHELL, LOOP_SCRIPT];
  const { PATH, XDG_RUNTIME_DIR, DBUS_SESSION_BUS_ADDRESS } = process.env;
  const child = spawn('/bin/sh', [...launcher, ...wrapper, ...command], {
    env: { PATH: [...SYSTEM_PATH, PATH].join(':'), XDG_RUNTIME_DIR, DBUS_SESSION_BUS_ADDRESS },
    stdio: ['pipe', 'pipe', 'pipe', 'pipe', ...maskInheritedDescriptors(4)],
    // Ctrl-C is for the harness, which then ends its commands in order.
    detached: true,
  });
  const pid = firstProcess(child.stdio[3] as Readable);
  return {
    name: 'bubblewrap',
    child: child as ChildProcessWithoutNullStreams,
    monitor: async () => monitor(await pid),
    pid: () => pid,
    kill: async () => void child.kill('SIGKILL'),
    release,
  };
}

/** The host's id of the sandbox's first process, from what bubblewrap writes to `--info-fd`. */
function firstProcess(info: Readable): Promise<number> {
  let text = '';
  return new Promise((resolve) => {
    info.on('data', (chunk: Buffer) => {
      text += chunk;
      const pid = /"child-pid": (\d+)\D/.exec(text)?.[1];
      if (pid) resolve(Number(pid));
    });
  });
}
