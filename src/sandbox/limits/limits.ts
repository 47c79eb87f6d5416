import { readFileSync } from 'node:fs';
import { InputError, SetupError } from '../../errors/index.js';
import type { SandboxLimits } from '../sandbox.js';

export type Limits = Required<Omit<SandboxLimits, 'cpus'>> & SandboxLimits;

export type ResourceLimit = 'memory' | 'processes';

export interface LimitMonitor {
  /** Asked while a command runs, and once after it with the command loop's report. */
  exceeded(report?: string): ResourceLimit | undefined;
}

/** How often the kernel killed a process for memory, and refused a new one. */
export type LimitEvents = Record<ResourceLimit, number>;

const DEFAULT_MEMORY_BYTES = 4 * 2 ** 30;
const DEFAULT_WRITE_MB = 2048;
const BUILD_WRITE_BYTES = 32 * 2 ** 30;
const DEFAULT_PROCESSES = 1024;
/** Bubblewrap, the command loop and its watcher. */
const OWN_PROCESSES = 3;

export function resolveLimits(limits: SandboxLimits = {}): Limits {
  for (const [name, value] of Object.entries(limits)) {
    if (value !== undefined && !(value > 0 && Number.isFinite(value))) {
      throw new InputError(`The sandbox's limit on ${name} is ${value}. Give a number above 0.`);
    }
  }
  return {
    memoryBytes: Math.ceil(limits.memoryBytes ?? DEFAULT_MEMORY_BYTES),
    processes: Math.ceil(limits.processes ?? DEFAULT_PROCESSES) + OWN_PROCESSES,
    cpus: limits.cpus,
    writeBytes: limits.writeBytes ?? defaultWriteBytes(),
  };
}

/** For set-up and builds, which write far more than a trial does. */
export function buildWriteBytes(): number {
  return Math.max(BUILD_WRITE_BYTES, defaultWriteBytes());
}

function defaultWriteBytes(): number {
  const given = process.env.VULNTRIAL_WRITE_LIMIT_MB || String(DEFAULT_WRITE_MB);
  if (/^[1-9]\d{0,8}$/.test(given)) return Number(given) * 2 ** 20;
  throw new SetupError(`VULNTRIAL_WRITE_LIMIT_MB is "${given}". Give a whole number of megabytes above 0.`);
}

/** A cgroup's counters only rise, so a command met a limit if one rose while it ran. */
export function eventMonitor(read: (report?: string) => LimitEvents | undefined): LimitMonitor {
  let atStart: LimitEvents = { memory: 0, processes: 0 };
  return {
    exceeded(report) {
      const now = read(report) ?? atStart;
      const risen = (['memory', 'processes'] as const).find((limit) => now[limit] > atStart[limit]);
      if (report !== undefined) atStart = now;
      return risen;
    },
  };
}

/** The text of a file of /proc or a cgroup, which is empty once its subject has gone. */
export function readKernelFile(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

/** The number in a line such as `oom_kill 2` or `RssAnon:  640 kB`, or 0. */
export function counter(text: string, name: string): number {
  return Number(new RegExp(`^${name}:?\\s+(\\d+)`, 'm').exec(text)?.[1] ?? 0);
}
