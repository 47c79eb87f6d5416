import type { PreparedTask } from '../grading/prepared-task.js';
import { carriedPatches } from '../tasks/carried-patches.js';
import type { Mutant } from './mutate-fix.js';
import { tryFix } from './try-fix.js';

/** An incomplete fix that loads, with the tests that catch it. */
export interface TriedMutant extends Mutant {
  caughtBy: string[];
}

export interface Measured {
  tried: TriedMutant[];
  untried: number;
}

/** Tries every wrong patch of the task, and then mutants until the time is spent. */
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
  while (waiting[0] && performance.now() - started < budgetMs) await attempt(waiting.shift() as Mutant);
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
