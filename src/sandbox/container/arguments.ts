import { statSync } from 'node:fs';
import { posix } from 'node:path';
import { readAsset } from '../../host/index.js';
import { KVM_DEVICE } from '../host-access/kvm.js';
import type { Limits } from '../limits/limits.js';
import type { Mount } from '../sandbox.js';
import { LOOP_SCRIPT, LOOP_SHELL } from '../session/session-sandbox.js';
import type { Engine } from './engine.js';
import { PROXY_VARIABLES } from './proxies.js';

export interface Container {
  name: string;
  image: string;
  user: string;
  mounts: Mount[];
  network: boolean;
  kvm?: boolean;
  limits: Limits;
}

/** The container's own cgroup, in version 2 and in version 1. */
const COUNTER_FILES = ['memory.events', 'pids.events', 'memory/memory.oom_control', 'pids/pids.events'].map(
  (file) => `/sys/fs/cgroup/${file}`,
);

export function runArguments(engine: Engine, container: Container): string[] {
  const { name, image, user, mounts, network, kvm, limits } = container;
  const noProxies =
    engine.name === 'podman' ? ['--http-proxy=false'] : PROXY_VARIABLES.map((each) => `--env=${each}=`);
  return [
    ...['run', '--rm', '--interactive', `--name=${name}`, '--pull=never', '--log-driver=none'],
    ...[
      '--init=false',
      '--no-healthcheck',
      `--user=${user}`,
      '--cap-drop=ALL',
      '--security-opt=no-new-privileges',
    ],
    // Under SELinux the other way to read a mount is to relabel the user's files.
    '--security-opt=label=disable',
    // The host's network, as under bubblewrap, so that a proxy or mirror on localhost can be reached.
    network ? '--network=host' : '--network=none',
    ...noProxies,
    ...(kvm ? kvmOptions(engine) : []),
    ...(engine.cgroups ? limitOptions(engine, limits) : []),
    ...mounts.map(mountOption),
    `--tmpfs=${posix.dirname(LOOP_SHELL)}:exec,mode=1777,size=16m`,
    ...['--workdir=/', '--entrypoint=/bin/sh', '--', image],
    ...['-c', readAsset('sandbox/start-container.sh'), 'start', LOOP_SHELL, LOOP_SCRIPT],
    ...(engine.cgroups ? COUNTER_FILES : []),
  ];
}

/** The device is mostly open to a group, which the container's user has to be in. */
function kvmOptions({ rootless }: Engine): string[] {
  return [`--device=${KVM_DEVICE}`, ...(rootless ? [] : [`--group-add=${statSync(KVM_DEVICE).gid}`])];
}

function limitOptions(engine: Engine, { memoryBytes, processes, cpus }: Limits): string[] {
  return [
    ...[`--memory=${memoryBytes}`, `--memory-swap=${memoryBytes}`, `--pids-limit=${processes}`],
    ...(cpus && engine.cpuQuota ? [`--cpus=${Math.min(cpus, engine.cpus)}`] : []),
  ];
}

/** Both engines read the value as a line of CSV. */
function mountOption({ source, target, mode }: Mount): string {
  const fields = ['type=bind', `source=${source}`, `target=${target}`];
  if (mode === 'read-only') fields.push('readonly');
  return `--mount=${fields.map((field) => (/[",\n]/.test(field) ? `"${field.replaceAll('"', '""')}"` : field)).join(',')}`;
}
