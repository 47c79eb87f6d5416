import type { Attempt } from '../model/attempt.js';
import { type BoundFunction, lineOf } from '../model/binding.js';
import type { Rationale } from '../model/plan.js';
import type { AuditSession } from '../session.js';
import { faultOutsideInertChange } from '../verdict/against-the-label.js';
import { attribute } from '../verdict/attribution.js';
import { siteOf } from '../verdict/observations.js';
import { unexercised } from '../verdict/patch-execution.js';
import type { Violation } from '../verdict/witness.js';

const MAX_CITATIONS = 5;

/** A rationale for each inert change that some run went through in full, once the commit's fault is found elsewhere. */
export function rationaleFromExperiments({ record, measurable }: AuditSession): Rationale[] {
  const { attempts, binding } = record;
  const { functions } = binding;
  return functions
    .filter(({ id }) => measurable.some(({ function_id }) => function_id === id))
    .flatMap((bound) => {
      const witness = faultOutsideInertChange({ attempts, functions }, bound);
      if (!witness) return [];
      const running = [witness.attempt, ...attempts].find(
        (attempt) => unexercised(attempt, bound).length === 0,
      );
      const { type } = attribute({ ...witness, bound, functions });
      return running ? write(running, witness.violation, bound, type === 'cleared') : [];
    });
}

function write(attempt: Attempt, { finding }: Violation, bound: BoundFunction, cleared: boolean): Rationale {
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
    `The commit's witness shows its fault (${finding.summary}${site ? `, in ${site.symbol} at ${site.file}:${site.line}` : ''}), and attempt ${attempt.number} runs every changed line of ${bound.name}.`,
    cleared
      ? `The fault stays when only ${bound.name} is fixed, and does not return when only it is reverted.`
      : `The witness never calls ${bound.name}.`,
    `Its change is ${kinds}: ${citations.map(({ side, line }) => `${side} line ${line}`).join(', ')}.`,
  ];
  return { function: bound.id, attempt: attempt.number, text: text.join(' '), citations };
}
