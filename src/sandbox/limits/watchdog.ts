import { readdirSync } from 'node:fs';
import { sum } from '../../stats/index.js';
import { counter, type LimitMonitor, type Limits, type ResourceLimit, readKernelFile } from './limits.js';

/** Adds up the processes that the sandbox's own /proc lists. `pid` is its first process, as the host sees it. */
export function watchdog(pid: number, limits: Limits): LimitMonitor {
  const proc = `/proc/${pid}/root/proc`;
  // Throws now if the sandbox cannot be watched; later, an error only means that it has ended.
  readdirSync(proc);

  function exceeded(): ResourceLimit | undefined {
    const pids = readdirSync(proc).filter((name) => /^\d+$/.test(name));
    if (pids.length > limits.processes) return 'processes';
    const statuses = pids.map((each) => readKernelFile(`${proc}/${each}/status`));
    if (total(statuses, ['Threads']) > limits.processes) return 'processes';
    if (total(statuses, ['RssAnon', 'RssShmem', 'VmSwap']) * 1024 <= limits.memoryBytes) return undefined;
    // That sum counts the pages that forked processes share many times. The exact one is slower to get.
    const exact = pids.map((each, index) => {
      const rollup = readKernelFile(`${proc}/${each}/smaps_rollup`);
      return rollup.includes('Pss_Anon')
        ? total([rollup], ['Pss_Anon', 'Pss_Shmem', 'SwapPss'])
        : total([statuses[index] ?? ''], ['RssAnon', 'RssShmem', 'VmSwap']);
    });
    return sum(exact) * 1024 > limits.memoryBytes ? 'memory' : undefined;
  }

  return {
    exceeded(report) {
      try {
        return report === undefined ? exceeded() : undefined;
      } catch {
        return undefined;
      }
    },
  };
}

function total(texts: string[], names: string[]): number {
  return sum(texts.flatMap((text) => names.map((name) => counter(text, name))));
}
