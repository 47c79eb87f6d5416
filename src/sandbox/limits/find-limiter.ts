import { accessSync, constants } from 'node:fs';
import { join } from 'node:path';
import { errorMessage, SetupError } from '../../errors/index.js';
import { findProgram, runProgram } from '../../host/index.js';
import { ownedName } from '../owner-name.js';
import { type Confinement, cgroupMonitor, createCgroup, removeAbandonedCgroups } from './cgroup.js';
import { type CgroupFolders, cgroupFolders } from './cgroup-folders.js';
import { type Limits, readKernelFile, resolveLimits } from './limits.js';
import { watchdog } from './watchdog.js';

export interface Limiter {
  type: 'cgroup' | 'watchdog';
  /** For `doctor`. */
  description: string;
  confine(limits: Limits): Promise<Confinement>;
}

export const WATCHDOG: Limiter = {
  type: 'watchdog',
  description: 'a watchdog',
  confine: async (limits) => ({
    joinFiles: [],
    wrapper: [],
    monitor: (pid) => watchdog(pid, limits),
    release: async () => {},
  }),
};

/** The best way that this process has to limit a bubblewrap sandbox. */
export async function findLimiter(): Promise<Limiter> {
  const delegated = process.env.VULNTRIAL_CGROUP;
  if (delegated) {
    return childCgroups({ version: 2, memory: delegated, pids: delegated, cpu: delegated }).catch((cause) => {
      throw new SetupError(
        `VULNTRIAL_CGROUP: ${errorMessage(cause)}. Name a version 2 cgroup that you own, with memory and pids in its cgroup.subtree_control.`,
      );
    });
  }
  const own = cgroupOf('self');
  if (!own) return WATCHDOG;
  return childCgroups(own).catch(async () => (own.version === 2 && (await systemdScopes())) || WATCHDOG);
}

function cgroupOf(pid: number | 'self'): CgroupFolders | undefined {
  return cgroupFolders(readKernelFile(`/proc/${pid}/cgroup`), readKernelFile('/proc/self/mountinfo'));
}

async function childCgroups(folders: CgroupFolders): Promise<Limiter> {
  const parents = { ...folders, cpu: folders.cpu && isWritable(folders.cpu) ? folders.cpu : undefined };
  if (parents.version === 2) {
    const enabled = readKernelFile(join(parents.memory, 'cgroup.subtree_control')).split(/\s/);
    if (!enabled.includes('memory') || !enabled.includes('pids')) throw new Error('controllers are missing');
  }
  await (await createCgroup(parents, resolveLimits())).release();
  await removeAbandonedCgroups(parents);
  return {
    type: 'cgroup',
    description: `cgroup v${parents.version}`,
    confine: (limits) => createCgroup(parents, limits),
  };
}

/** In version 2 a cgroup with processes cannot have limited children, so systemd makes one elsewhere. */
async function systemdScopes(): Promise<Limiter | undefined> {
  const program = findProgram('systemd-run');
  if (!program) return undefined;
  // From systemd 253 a scope ends with its first killed process unless told otherwise; older ones refuse the property.
  for (const properties of [['OOMPolicy=continue'], []]) {
    // Without delegation systemd accepts the limits and applies none, so look for their files.
    const check = 'cd "/sys/fs/cgroup$(sed -n s/^0:://p /proc/self/cgroup)" && cat memory.max pids.max';
    const trial = [...scopeArguments(resolveLimits(), properties), 'sh', '-c', check];
    if (!/^\d+\n\d+\n$/.test((await runProgram(program, trial)).stdout.toString())) continue;
    return {
      type: 'cgroup',
      description: 'cgroup v2, through systemd scopes',
      confine: async (limits) => ({
        joinFiles: [],
        wrapper: [program, ...scopeArguments(limits, properties)],
        monitor(pid) {
          const scope = cgroupOf(pid);
          if (!scope) throw new Error('The sandbox is in no systemd scope.');
          return cgroupMonitor(scope);
        },
        release: async () => {},
      }),
    };
  }
  return undefined;
}

function scopeArguments({ memoryBytes, processes, cpus }: Limits, properties: string[]): string[] {
  const limits = [`MemoryMax=${memoryBytes}`, 'MemorySwapMax=0', `TasksMax=${processes}`];
  if (cpus) limits.push(`CPUQuota=${Math.ceil(cpus * 100)}%`);
  return [
    ...(process.getuid?.() === 0 ? [] : ['--user']),
    ...['--scope', '--quiet', '--collect', `--unit=${ownedName()}`],
    ...[...limits, ...properties].map((property) => `--property=${property}`),
    '--',
  ];
}

function isWritable(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
