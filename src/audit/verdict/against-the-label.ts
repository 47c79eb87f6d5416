import { type Attempt, runsOf } from '../model/attempt.js';
import { type BoundFunction, isChanged, isInert } from '../model/binding.js';
import type { Rationale } from '../model/plan.js';
import type { Counterevidence, Evidence } from '../model/verdict.js';
import { attribute } from './attribution.js';
import { onlyLoosens } from './for-the-label.js';
import { coverageOf, finished } from './observations.js';
import { ranDisputedLines } from './patch-execution.js';
import { invertedDifferential, witnessesOf } from './witness.js';

/** What was measured that speaks against the label. Silence is never a correction. */
export function againstTheLabel(
  evidence: Evidence,
  attempt: Attempt,
  bound: BoundFunction,
): Counterevidence[] {
  if (attempt.driver === 'upstream') return clearingWitnesses(evidence, attempt, bound);
  const found = evidence.attempts.flatMap((other) => clearingWitnesses(evidence, other, bound));
  const add = (type: Counterevidence['type'], text: string): void => {
    found.push({ type, attempt: attempt.number, text });
  };
  if (isChanged(bound) && bound.changes.every(isInert))
    add('inert-change', 'The fix changes only its layout or logging.');
  const inverted = invertedDifferential(attempt, bound);
  if (inverted) add('inverted-differential', `Only the fixed side shows ${inverted}.`);
  const guard = oldGuardThatHeld(evidence.rationale, attempt, bound);
  if (guard)
    add(
      'old-guard-held',
      `The attack, unlike the control, was turned at line ${guard}, which the fix keeps.`,
    );
  return found;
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

/**
 * A cited line that the fix keeps, on which the attack took a branch that the control did not.
 * An input that it turned never met an edit behind it, so it says nothing of what that edit repairs.
 */
function oldGuardThatHeld(
  rationale: Rationale | undefined,
  attempt: Attempt,
  bound: BoundFunction,
): number | undefined {
  if (!bound.changes.every(isInert) && !onlyLoosens(attempt, bound)) return undefined;
  const attack = coverageOf(runsOf(attempt, 'vulnerable').filter(finished), bound.id);
  const control = coverageOf(runsOf(attempt, 'vulnerable', 'control').filter(finished), bound.id);
  if (!attack || !control || control.calls === 0) return undefined;
  const edited = bound.changes.flatMap((change) => (isInert(change) ? [] : change.vulnerable_lines));
  const cited = (rationale?.citations ?? [])
    .filter(({ side, line }) => side === 'vulnerable' && !edited.includes(line))
    .map(({ line }) => line);
  return attack.branches.find((branch, index) => {
    const usual = control.branches[index];
    const turned = (branch.true > 0 && usual?.true === 0) || (branch.false > 0 && usual?.false === 0);
    return turned && cited.includes(branch.line);
  })?.line;
}
