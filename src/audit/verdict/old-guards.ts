import { type Attempt, runsOf } from '../model/attempt.js';
import { type BoundFunction, isInert } from '../model/binding.js';
import { onlyLoosens } from './for-the-label.js';
import { distinctFindings, finished, HYBRID_RUNS, shows, signatureOf, siteOf } from './observations.js';
import { passesControl, unguardedVariant } from './rewritten.js';

/** An old guard that a plan names: the fault that it holds off, or why it does not count. */
export type GuardTrial = { line: number } & ({ holdsOff: string } | { defect: string });

/** A guard held if the attack is harmless with it and a steady fault without it. That also proves the attack. */
export function oldGuardTrials(attempt: Attempt, bound: BoundFunction): GuardTrial[] {
  return (attempt.plan.old_guards ?? []).flatMap(({ function: id, line }, index) =>
    id === bound.id ? { line, ...trial(attempt, bound, unguardedVariant(index)) } : [],
  );
}

function trial(
  attempt: Attempt,
  bound: BoundFunction,
  variant: string,
): { holdsOff: string } | { defect: string } {
  const guarded = runsOf(attempt, 'vulnerable');
  const unguarded = runsOf(attempt, variant);
  if (unguarded.length < HYBRID_RUNS)
    return { defect: 'the tree did not build with a constant for the condition; name a whole condition' };
  if (!guarded.every(finished)) return { defect: 'the attack does not come to its end even with it' };
  const fault = distinctFindings(unguarded).find((finding) => {
    const signature = signatureOf(finding);
    const steady = unguarded.every((run) => shows(run, signature));
    return steady && !siteOf(finding)?.driver && !guarded.some((run) => shows(run, signature));
  });
  if (!fault) return { defect: 'the attack does no harm without it either; use an input that would' };
  if (!passesControl(attempt, variant, bound))
    return { defect: 'no control passes without it; give one that reaches the function and needs no guard' };
  // An input that the guard turned away never met an edit behind it, nor the edge of a new guard.
  if (!bound.changes.every(isInert) && !onlyLoosens(attempt, bound))
    return { defect: 'the fix does more than loosen a bound, so aim at an input that this guard lets in' };
  return { holdsOff: fault.summary };
}
