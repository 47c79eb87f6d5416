import type { Attempt } from '../model/attempt.js';
import { type BoundFunction, isChanged, isInert } from '../model/binding.js';
import type { Counterevidence, Evidence } from '../model/verdict.js';
import { attribute, mayFollow } from './attribution.js';
import { oldGuardTrials } from './old-guards.js';
import { ranDisputedLines } from './patch-execution.js';
import { invertedDifferential, type Violation, witnessesOf } from './witness.js';

/** What was measured that speaks against the label. Silence is never a correction. */
export function againstTheLabel(
  evidence: Evidence,
  attempt: Attempt,
  bound: BoundFunction,
): Counterevidence[] {
  const consulted = attempt.driver === 'upstream' ? [attempt] : evidence.attempts;
  const found = consulted.flatMap((other) => clearingWitnesses(evidence, other, bound));
  const elsewhere = faultOutsideInertChange(evidence, bound);
  if (elsewhere) {
    const text =
      "The fix changes only its layout or logging, and the commit's fault is shown not to be its own.";
    found.push({ type: 'inert-change', attempt: elsewhere.attempt.number, text });
  }
  if (attempt.driver === 'upstream') return found;
  const add = (type: Counterevidence['type'], text: string): void => {
    found.push({ type, attempt: attempt.number, text });
  };
  const inverted = invertedDifferential(attempt, bound);
  if (inverted) add('inverted-differential', `Only the fixed side shows ${inverted}.`);
  for (const guard of oldGuardTrials(attempt, bound)) {
    if ('holdsOff' in guard)
      add('old-guard-held', `The fix keeps the guard at line ${guard.line}. Without it: ${guard.holdsOff}.`);
  }
  return found;
}

/**
 * For a function whose change is inert, a witness that is not its own. Until the commit's fault is found,
 * it may be one in this function which the commit failed to repair, and which a weak attack misses.
 */
export function faultOutsideInertChange(
  { attempts, functions }: Pick<Evidence, 'attempts' | 'functions'>,
  bound: BoundFunction,
): { attempt: Attempt; violation: Violation } | undefined {
  if (!isChanged(bound) || !bound.changes.every(isInert)) return undefined;
  return attempts
    .flatMap((attempt) => witnessesOf(attempt).map((violation) => ({ attempt, violation })))
    .find((witness) => !mayFollow({ ...witness, bound, functions }));
}

/** A witness says nothing of a function, or of lines, that it was not seen to run. */
function clearingWitnesses(evidence: Evidence, attempt: Attempt, bound: BoundFunction): Counterevidence[] {
  if (!ranDisputedLines(attempt, bound)) return [];
  return witnessesOf(attempt).flatMap((violation) => {
    const attribution = attribute({ attempt, violation, bound, functions: evidence.functions });
    if (attribution.type !== 'cleared') return [];
    const text = `${violation.finding.summary}: ${attribution.reason}.`;
    return { type: 'cleared-by-witness' as const, attempt: attempt.number, text };
  });
}
