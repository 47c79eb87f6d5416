import { type Attempt, type Finding, runsOf } from '../model/attempt.js';
import { type BoundFunction, lineOf } from '../model/binding.js';
import type { Rationale } from '../model/plan.js';
import type { Evidence } from '../model/verdict.js';
import { mayFollow } from './attribution.js';
import { distinctFindings, mayBeFrameOf, signatureOf, siteOf } from './observations.js';
import { lineRan } from './patch-execution.js';
import { upstreamRuns } from './rewritten.js';
import { type Violation, violationsOf } from './witness.js';

export interface Signal {
  attempt: number;
  signature: string;
  inOwnLines: boolean;
}

/** Faults of any attempt that may be this function's. One is enough to bar a correction. */
export function unresolvedSignals({ attempts, functions }: Evidence, bound: BoundFunction): Signal[] {
  return attempts.flatMap((attempt) => {
    const violations = violationsOf(attempt);
    const open = violations
      .filter((violation) => !isBystander(violation, bound))
      .filter((violation) => mayFollow({ attempt, violation, bound, functions }))
      .map(({ finding }) => finding);
    const aside = faultsBesideTheAttack(attempt, bound).filter(
      (finding) => !violations.some(({ signature }) => signature === signatureOf(finding)),
    );
    return [...open, ...aside].map((finding) => ({
      attempt: attempt.number,
      signature: signatureOf(finding),
      inOwnLines: surfacesIn(finding, bound),
    }));
  });
}

/** Faults in the labelled version that the control or a hybrid ran into. */
function faultsBesideTheAttack(attempt: Attempt, bound: BoundFunction): Finding[] {
  const variants = upstreamRuns(attempt).filter((run) => run.coverage?.[bound.id]?.version === 'vulnerable');
  const runs = variants.flatMap(({ variant, input }) => runsOf(attempt, variant, input));
  return distinctFindings(runs).filter((finding) => surfacesIn(finding, bound));
}

function surfacesIn(finding: Finding, bound: BoundFunction): boolean {
  const site = siteOf(finding);
  return site !== undefined && mayBeFrameOf(site, bound);
}

/** A fault on both sides that is the driver's own, or in which the function has no part. */
function isBystander({ finding, persists }: Violation, bound: BoundFunction): boolean {
  if (!persists || finding.frames.length === 0 || surfacesIn(finding, bound)) return false;
  if (siteOf(finding)?.driver) return true;
  const suspected = finding.oracle === 'ubsan' ? finding.frames.slice(0, 1) : finding.frames;
  return !suspected.some((frame) => mayBeFrameOf(frame, bound));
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
    return lineRan(attempt, bound, side, line)
      ? []
      : `a rationale about what ran: ${cited} did not; cite another line, or an attempt that ran it`;
  });
}
