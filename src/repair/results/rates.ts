import { mean, sum, wilsonInterval } from '../../stats/index.js';

export interface Attempts {
  solved: number;
  scored: number;
}

/** The chance that one of `k` attempts, drawn from those made, is solved: 1 - C(n - c, k) / C(n, k). */
export function passAtK({ solved, scored }: Attempts, k: number): number {
  let allUnsolved = 1;
  for (let draw = 0; draw < k; draw++) allUnsolved *= Math.max(0, scored - solved - draw) / (scored - draw);
  return 1 - allUnsolved;
}

/** pass@k for each k that every problem has attempts for. */
export function passAtEachK(problems: readonly Attempts[]): Record<string, number> {
  const fewest = problems.reduce((least, { scored }) => Math.min(least, scored), problems[0]?.scored ?? 0);
  return Object.fromEntries(
    Array.from({ length: fewest }, (_, index) => [
      index + 1,
      mean(problems.map((attempts) => passAtK(attempts, index + 1))),
    ]),
  );
}

/**
 * A 95% Wilson interval at the effective sample size. Trials of one task tend to agree, so they count
 * for less than their number, and for no less than the number of tasks.
 */
export function solveRateInterval(tasks: readonly Attempts[]): [number, number] | null {
  const trials = sum(tasks.map(({ scored }) => scored));
  if (trials === 0) return null;
  const rate = sum(tasks.map(({ solved }) => solved)) / trials;
  const variance = sum(tasks.map(({ solved, scored }) => (solved - rate * scored) ** 2)) / trials ** 2;
  const estimated = variance > 0 ? (rate * (1 - rate)) / variance : 0;
  const effective = Math.min(trials, Math.max(tasks.length, estimated));
  return wilsonInterval(rate * effective, effective);
}
