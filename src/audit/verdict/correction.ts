import { type Attempt, runsOf } from '../model/attempt.js';
import { type BoundFunction, isChanged, isInert, lineOf } from '../model/binding.js';
import type { Rationale } from '../model/plan.js';
import type { Evidence } from '../model/verdict.js';
import { attribute } from './attribution.js';
import { coverageOf, finished, siteOf } from './observations.js';
import { lineRan } from './patch-execution.js';
import { invertedDifferential, type Violation, violationsOf, witnessesOf } from './witness.js';

/** Fault signals of any attempt that may be this function's. One is enough to bar a correction. */
export function unresolvedSignals({ attempts, functions }: Evidence, bound: BoundFunction): string[] {
  return attempts.flatMap((attempt) =>
    violationsOf(attempt)
      .filter((violation) => !isBystander(violation, bound))
      .filter((violation) => attribute({ attempt, violation, bound, functions }).type !== 'cleared')
      .map(({ signature }) => `an explanation of the fault in attempt ${attempt.number} (${signature})`),
  );
}

/** A fault on both sides that is the driver's own, or in which the function has no part. */
function isBystander({ finding, persists }: Violation, bound: BoundFunction): boolean {
  if (!persists || finding.frames.length === 0) return false;
  if (siteOf(finding)?.driver) return true;
  const suspected = finding.oracle === 'ubsan' ? finding.frames.slice(0, 1) : finding.frames;
  return !suspected.some((frame) => frame.function_id === bound.id);
}

/** What is wrong with the rationale R: it has to cite real lines, and ones that the attack ran. */
export function rationaleDefects(rationale: Rationale, attempt: Attempt, bound: BoundFunction): string[] {
  const squeeze = (text: string): string => text.replace(/\s+/g, '');
  return rationale.citations.flatMap(({ side, line, quote }) => {
    const text = lineOf(bound[side], line);
    const cited = `line ${line} of the ${side} revision`;
    if (text === undefined) return `a real citation: ${cited} is not in ${bound.name}`;
    if (squeeze(text) !== squeeze(quote))
      return `a real citation: ${cited} reads ${JSON.stringify(text.trim())}`;
    return lineRan(attempt, bound, side, line) ? [] : `a rationale about what ran: ${cited} did not`;
  });
}

/** Silence is never a correction: something that was measured has to speak against the label. */
export function speaksAgainstLabel(evidence: Evidence, attempt: Attempt, bound: BoundFunction): boolean {
  const faultLiesElsewhere = (within: Attempt): boolean =>
    witnessesOf(within).some(
      (violation) =>
        attribute({ attempt: within, violation, bound, functions: evidence.functions }).type === 'cleared',
    );
  if (attempt.driver === 'upstream') return faultLiesElsewhere(attempt);
  return (
    evidence.attempts.some(faultLiesElsewhere) ||
    (isChanged(bound) && bound.changes.every(isInert)) ||
    invertedDifferential(attempt, bound) !== undefined ||
    citedGuardHeld(evidence.rationale, attempt, bound)
  );
}

/** On the vulnerable side, the attack took a branch of a cited line that the control did not. */
function citedGuardHeld(rationale: Rationale | undefined, attempt: Attempt, bound: BoundFunction): boolean {
  const attack = coverageOf(runsOf(attempt, 'vulnerable').filter(finished), bound.id);
  const control = coverageOf(runsOf(attempt, 'vulnerable', 'control').filter(finished), bound.id);
  if (!attack || !control || control.calls === 0) return false;
  const cited = (rationale?.citations ?? [])
    .filter(({ side }) => side === 'vulnerable')
    .map(({ line }) => line);
  return attack.branches.some((branch, index) => {
    const usual = control.branches[index];
    const turned = (branch.true > 0 && usual?.true === 0) || (branch.false > 0 && usual?.false === 0);
    return turned && cited.includes(branch.line);
  });
}
