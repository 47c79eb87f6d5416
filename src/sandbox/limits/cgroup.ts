import { mkdirSync, readdirSync, rmdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode } from '../../errors/index.js';
import { isAbandoned, ownedName } from '../owner-name.js';
import type { CgroupFolders } from './cgroup-folders.js';
import { counter, eventMonitor, type LimitMonitor, type Limits, readKernelFile } from './limits.js';

const CPU_PERIOD_US = 100_000;

/** What holds one bubblewrap sandbox to its limits. */
export interface Confinement {
  /** The launcher enters a cgroup by writing 0 to each of these. */
  joinFiles: string[];
  /** A command that bubblewrap is started through. */
  wrapper: string[];
  /** `pid` is the sandbox's first process. */
  monitor(pid: number): LimitMonitor;
  release(): Promise<void>;
}

/** The kernel may not account for swap, and refuses a quota above the parent's, which then holds. */
const MAY_BE_REFUSED = /^(memory\.(swap|memsw)|cpu)\./;

/** The value of each file, whose name begins with its controller's. */
function cgroupSettings(version: 1 | 2, { memoryBytes, processes, cpus }: Limits): [string, number][] {
  const memory =
    version === 2
      ? { 'memory.max': memoryBytes, 'memory.swap.max': 0 }
      : { 'memory.limit_in_bytes': memoryBytes, 'memory.memsw.limit_in_bytes': memoryBytes };
  const settings: [string, number][] = [...Object.entries(memory), ['pids.max', processes]];
  const quota = cpus && Math.max(1000, Math.round(cpus * CPU_PERIOD_US));
  if (quota) settings.push([version === 2 ? 'cpu.max' : 'cpu.cfs_quota_us', quota]);
  return settings;
}

/** A new cgroup below `parents`, so that whatever limits those have still hold. */
export async function createCgroup(parents: CgroupFolders, limits: Limits): Promise<Confinement> {
  const name = ownedName();
  const folders = new Set<string>();
  const release = async (): Promise<void> => {
    for (const folder of folders) await removeCgroup(folder);
  };
  try {
    for (const [file, value] of cgroupSettings(parents.version, limits)) {
      const parent = parents[file.split('.')[0] as 'memory' | 'pids' | 'cpu'];
      if (!parent) continue;
      const folder = join(parent, name);
      if (!folders.has(folder)) mkdirSync(folder);
      folders.add(folder);
      try {
        writeFileSync(join(folder, file), String(value));
      } catch (error) {
        if (!MAY_BE_REFUSED.test(file)) throw error;
      }
    }
  } catch (error) {
    await release();
    throw error;
  }
  return {
    // Moving one thread through `tasks` avoids a lock that takes `cgroup.procs` many milliseconds.
    joinFiles: [...folders].map((folder) => join(folder, parents.version === 2 ? 'cgroup.procs' : 'tasks')),
    wrapper: [],
    monitor: () =>
      cgroupMonitor({ ...parents, memory: join(parents.memory, name), pids: join(parents.pids, name) }),
    release,
  };
}

export function cgroupMonitor({ version, memory, pids }: CgroupFolders): LimitMonitor {
  const memoryEvents = join(memory, version === 2 ? 'memory.events' : 'memory.oom_control');
  return eventMonitor(() => ({
    memory: counter(readKernelFile(memoryEvents), 'oom_kill'),
    processes: counter(readKernelFile(join(pids, 'pids.events')), 'max'),
  }));
}

export async function removeAbandonedCgroups({ memory, pids, cpu }: CgroupFolders): Promise<void> {
  for (const parent of new Set([memory, pids, cpu ?? pids])) {
    for (const name of readdirSync(parent).filter(isAbandoned)) await removeCgroup(join(parent, name));
  }
}

async function removeCgroup(folder: string): Promise<void> {
  for (let attempt = 0; attempt < 200; attempt++) {
    try {
      return rmdirSync(folder);
    } catch (error) {
      // Busy until the kernel has finished with its last process.
      if (errorCode(error) !== 'EBUSY') return;
      await sleep(10);
    }
  }
}
