import { type Attempt, type Run, runsOf } from '../model/attempt.js';
import type { BoundFunction } from '../model/binding.js';
import { finished, hybridOf, reached } from './observations.js';

const SUPPLIED = 'supplied-';
const UNGUARDED = 'unguarded-';

/** The variant that is the fixed side with the plan's own hybrid of a function. */
export function suppliedVariant({ name }: BoundFunction): string {
  return SUPPLIED + name.replace(/\W+/g, '_');
}

/** The variant that is the vulnerable side without one of the plan's old guards. */
export function unguardedVariant(index: number): string {
  return UNGUARDED + (index + 1);
}

export function isSupplied(variant: string): boolean {
  return variant.startsWith(SUPPLIED);
}

/** The runs of code that upstream wrote. Only their lines and faults are those of a revision. */
export function upstreamRuns({ runs }: Attempt): Run[] {
  return runs.filter(({ variant }) => !isSupplied(variant) && !variant.startsWith(UNGUARDED));
}

/** The runs of the function's old version that differ least from the fixed side. */
export function revertedRuns(attempt: Attempt, bound: BoundFunction): Run[] {
  const runs = hybridOf(attempt, bound.id, 'revert')?.runs;
  return runs && !runs.some(({ variant }) => isSupplied(variant)) ? runs : runsOf(attempt, 'vulnerable');
}

/** The harmless input goes through the function in this variant, and ends well. */
export function passesControl(attempt: Attempt, variant: string, bound: BoundFunction): boolean {
  const runs = runsOf(attempt, variant, 'control');
  return reached(runs, bound.id) && runs.every((run) => finished(run) && run.exit_code === 0);
}
