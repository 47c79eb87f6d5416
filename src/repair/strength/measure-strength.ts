import { availableParallelism } from 'node:os';
import type { PreparedTask } from '../grading/prepared-task.js';
import { carriedPatches } from '../tasks/carried-patches.js';
import type { Mutant } from './mutate-fix.js';
import { tryFix } from './try-fix.js';

/** Several tasks are often measured side by side, and a test that is starved of time would seem to catch a mutant. */
const AT_ONCE = 2;

/** An incomplete fix that loads, with the tests that catch it. */
export interface TriedMutant extends Mutant {
  caughtBy: string[];
}

export interface Measured {
  tried: TriedMutant[];
  untried: number;
}

/** Tries every wrong patch of the task, and then as many mutants as fit in the time. */
export async function measureStrength(
  prepared: PreparedTask,
  mutants: readonly Mutant[],
  { budgetMs, signal }: { budgetMs: number; signal?: AbortSignal },
): Promise<Measured> {
  const tried: TriedMutant[] = [];
  async function attempt(mutant: Mutant): Promise<void> {
    const { broken, failing } = await tryFix(prepared, mutant.changes, signal);
    if (!broken) tried.push({ ...mutant, caughtBy: failing });
  }
  for (const { name, changes } of await carriedPatches(prepared.environment, 'wrong'))
    await attempt({ change: name, changes });
  const started = performance.now();
  const waiting = spreadOut(mutants);
  /** One that would end past the budget, if it took as long as the last, is not started. */
  async function work(): Promise<void> {
    for (let lastMs = 0; waiting[0] && performance.now() - started + lastMs < budgetMs; ) {
      const begun = performance.now();
      await attempt(waiting.shift() as Mutant);
      lastMs = performance.now() - begun;
    }
  }
  const workers = Array.from({ length: Math.min(AT_ONCE, availableParallelism()) }, work);
  // No run may still be under way when a failure is thrown.
  await Promise.allSettled(workers);
  await Promise.all(workers);
  return {
    tried: tried.sort((a, b) => a.change.localeCompare(b.change, 'en', { numeric: true })),
    untried: waiting.length,
  };
}

/** An order of which every beginning is a fair sample: the steps of the golden ratio. */
function spreadOut<Item>(items: readonly Item[]): Item[] {
  const place = (index: number): number => ((index * (Math.sqrt(5) - 1)) / 2) % 1;
  return [...items.entries()].sort(([a], [b]) => place(a) - place(b)).map(([, item]) => item);
}
