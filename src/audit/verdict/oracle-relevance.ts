import type { Attempt } from '../model/attempt.js';
import { type BoundFunction, type Change, isInert, lineOf } from '../model/binding.js';
import type { Evidence } from '../model/verdict.js';
import { faultOutsideInertChange } from './against-the-label.js';
import {
  ANY_MECHANISM,
  FAULT_KINDS,
  type FaultKind,
  kindOfWeakness,
  REPAIR_WORDS,
  weaknessesOf,
} from './fault-kinds.js';
import { isScript, twoSided } from './observations.js';
import { ranDisputedLines } from './patch-execution.js';
import { witnessesOf } from './witness.js';

const MEMBER = String.raw`(->|\.)\s*\w+`;
const COPYING_CALL = String.raw`\b\w*(cpy|cat|move|set|printf|read|recv|gets)\s*\(`;
const MEMBER_AS_BUFFER = new RegExp(String.raw`${MEMBER}\s*\[|${COPYING_CALL}[^;]*${MEMBER}`);

/** Check 4: the faults that this function may have, and that no oracle which ran its disputed lines could see. */
export function unseenFaults(evidence: Evidence, attempt: Attempt, bound: BoundFunction): FaultKind[] {
  const repairs = bound.changes.filter((change) => !isInert(change));
  const faultIsKnown = witnessesOf(attempt).length > 0 || faultOutsideInertChange(evidence, bound);
  const suspected = new Set([
    ...(faultIsKnown ? [] : faultsOfLabel(evidence, bound)),
    ...repairs.flatMap((change) => faultsRepairedBy(change, bound)),
  ]);
  const watching = evidence.attempts.filter(
    (other) => other === attempt || (twoSided(other) && ranDisputedLines(other, bound)),
  );
  return [...suspected].filter(
    (kind) => !watching.some((other) => sees(other, kind, { bound, mustHaveFired: repairs.length > 0 })),
  );
}

/** With no witness to show what the commit's fault is, the listed weaknesses and the language say. */
function faultsOfLabel({ label }: Evidence, bound: BoundFunction): FaultKind[] {
  const listed = weaknessesOf(label)
    .filter((weakness) => weakness !== ANY_MECHANISM)
    .map(kindOfWeakness);
  if (!isScript(bound)) return [FAULT_KINDS.memory, ...listed];
  const onlyRunaway = listed.length > 0 && listed.every((kind) => kind === FAULT_KINDS.runaway);
  return [onlyRunaway ? FAULT_KINDS.runaway : FAULT_KINDS.property];
}

/** A commit can repair several faults, so a witness of one does not show that the oracle sees this edit's. */
function faultsRepairedBy(change: Change, bound: BoundFunction): FaultKind[] {
  if (isScript(bound)) return [FAULT_KINDS.property];
  const text = [
    ...change.vulnerable_lines.map((line) => lineOf(bound.vulnerable, line)),
    ...change.fixed_lines.map((line) => lineOf(bound.fixed, line)),
  ]
    .join('\n')
    .replace(/"(\\.|[^"\\])*"/g, '""');
  const suggested: [boolean, FaultKind][] = [
    [true, FAULT_KINDS.memory],
    [change.kind === 'type', FAULT_KINDS.arithmetic],
    [MEMBER_AS_BUFFER.test(change.kind === 'statement' ? text : bound.vulnerable.text), FAULT_KINDS.member],
    [REPAIR_WORDS.leak.test(text), FAULT_KINDS.leak],
    [REPAIR_WORDS.uninitialised.test(text), FAULT_KINDS.uninitialised],
    [REPAIR_WORDS.race.test(text), FAULT_KINDS.race],
  ];
  return suggested.filter(([applies]) => applies).map(([, kind]) => kind);
}

function sees(
  attempt: Attempt,
  kind: FaultKind,
  { bound, mustHaveFired }: { bound: BoundFunction; mustHaveFired: boolean },
): boolean {
  if (!kind.seenBy.includes(attempt.plan.oracle.type)) return false;
  if (kind === FAULT_KINDS.runaway) return true;
  if (kind === FAULT_KINDS.property || kind === FAULT_KINDS.member) {
    // An assertion that never fired may be unable to.
    return !mustHaveFired || witnessesOf(attempt).some(({ finding }) => finding.oracle === 'assertion');
  }
  return !isScript(bound) && attempt.runs.some((run) => Object.keys(run.binaries).length > 0);
}
