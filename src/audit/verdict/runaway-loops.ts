import { type Attempt, type Run, runsOf } from '../model/attempt.js';
import type { BoundFunction } from '../model/binding.js';
import { coverageOf, hybridOf } from './observations.js';
import { isSupplied, passesControl } from './rewritten.js';

/** A loop ran away if each call turned it this many times more than all calls of the fixed side turn any. */
const RUNAWAY_FACTOR = 1000;

/**
 * A limit has no stack, but coverage outlasts it. Whether one loop of the function itself runs away both on
 * the vulnerable side and when the function alone is reverted, where the harmless input still ends.
 */
export function ownLoopRunsAway(attempt: Attempt, bound: BoundFunction): boolean {
  const reverted = hybridOf(attempt, bound.id, 'revert')?.runs ?? [];
  const variant = reverted[0]?.variant;
  if (variant === undefined || isSupplied(variant) || !passesControl(attempt, variant, bound)) return false;
  const usual = Math.max(1, ...Object.values(coverageOf(runsOf(attempt, 'fixed'), bound.id)?.lines ?? {}));
  const spinning = (runs: Run[]): string[] => {
    const { lines = {}, calls = 0 } = coverageOf(runs, bound.id) ?? {};
    return Object.entries(lines).flatMap(([line, hits]) =>
      hits > RUNAWAY_FACTOR * usual * Math.max(1, calls) ? line : [],
    );
  };
  const before = spinning(runsOf(attempt, 'vulnerable'));
  return before.length > 0 && before.join() === spinning(reverted).join();
}
