import type { Attempt } from '../model/attempt.js';
import { type BoundFunction, isInert, lineOf } from '../model/binding.js';
import type { Rationale } from '../model/plan.js';
import type { AuditSession } from '../session.js';
import { attribute } from '../verdict/attribution.js';
import { siteOf } from '../verdict/observations.js';
import { unexercised } from '../verdict/patch-execution.js';
import { type Violation, witnessesOf } from '../verdict/witness.js';

const MAX_CITATIONS = 5;

/** A rationale for each inert change that a witness ran through in full and that its hybrids cleared. */
export function rationaleFromExperiments({ record, measurable }: AuditSession): Rationale[] {
  const { functions } = record.binding;
  return functions
    .filter(({ id }) => measurable.some(({ function_id }) => function_id === id))
    .filter(({ changes }) => changes.every(isInert))
    .flatMap((bound) => {
      const [cleared] = record.attempts
        .filter((attempt) => unexercised(attempt, bound).length === 0)
        .flatMap((attempt) => witnessesOf(attempt).map((violation) => ({ attempt, violation })))
        .filter((witness) => attribute({ ...witness, bound, functions }).type === 'cleared');
      return cleared ? write(cleared.attempt, cleared.violation, bound) : [];
    });
}

function write(attempt: Attempt, { finding }: Violation, bound: BoundFunction): Rationale {
  const cite = (side: 'fixed' | 'vulnerable', lines: number[]): Rationale['citations'] =>
    lines
      .map((line) => ({ side, line, quote: lineOf(bound[side], line)?.trim() ?? '' }))
      .filter(({ quote }) => quote !== '');
  const changed = [
    ...cite('fixed', bound.changed_lines.fixed),
    ...cite('vulnerable', bound.changed_lines.vulnerable),
  ];
  const citations =
    changed.length > 0 ? changed.slice(0, MAX_CITATIONS) : cite('vulnerable', [bound.vulnerable.start_line]);
  const site = siteOf(finding);
  const kinds = [...new Set(bound.changes.map(({ kind }) => kind))].join(' and ');
  const text = [
    `The commit's witness shows its fault (${finding.summary}${site ? `, in ${site.symbol} at ${site.file}:${site.line}` : ''}) and runs every changed line of ${bound.name}.`,
    `The fault stays when only ${bound.name} is fixed, and does not return when only it is reverted.`,
    `Its change is ${kinds}: ${citations.map(({ side, line }) => `${side} line ${line}`).join(', ')}.`,
  ];
  return { function: bound.id, attempt: attempt.number, text: text.join(' '), citations };
}
