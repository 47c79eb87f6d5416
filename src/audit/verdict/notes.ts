import type { Note } from '../../formats/index.js';
import { type Attempt, type Finding, runsOf } from '../model/attempt.js';
import { type BoundLabel, SIDES } from '../model/binding.js';
import { ANY_MECHANISM, weaknessesDescribing, weaknessesOf } from './fault-kinds.js';
import { finished, twoSided } from './observations.js';
import { witnessesOf } from './witness.js';

export function cweMismatch(label: BoundLabel, finding: Finding): Note[] {
  const { cwe = [], cve } = label;
  const fitting = weaknessesDescribing(finding);
  const listed = weaknessesOf(label);
  if (!fitting || listed.length === 0) return [];
  if (listed.some((id) => id === ANY_MECHANISM || fitting.includes(id))) return [];
  const text = `${cve ?? 'The label'} is listed as ${cwe.join(', ')}, which does not describe what was seen: ${finding.kind}.`;
  return [{ type: 'cwe-mismatch', text }];
}

export function equalBuilds(attempt: Attempt): Note[] {
  const [vulnerable, fixed] = SIDES.map((side) =>
    Object.values(runsOf(attempt, side)[0]?.binaries ?? {})
      .sort()
      .join(),
  );
  return vulnerable && vulnerable === fixed
    ? [{ type: 'equal-builds', text: `Both sides of attempt ${attempt.number} built the same binaries.` }]
    : [];
}

/** The project's tests fail before the fix and pass after it, and no oracle says why. */
export function testsDiffer(attempts: Attempt[]): Note[] {
  const differing = attempts.find((attempt) => {
    const fails = runsOf(attempt, 'vulnerable').every((run) => finished(run) && run.exit_code !== 0);
    const passes = runsOf(attempt, 'fixed').every((run) => finished(run) && run.exit_code === 0);
    return (
      attempt.driver === 'upstream' &&
      twoSided(attempt) &&
      fails &&
      passes &&
      witnessesOf(attempt).length === 0
    );
  });
  const [run] = differing ? runsOf(differing, 'vulnerable') : [];
  if (!run) return [];
  const text = `The project's tests fail before the fix and pass after it, though no oracle fired (${run.log}).`;
  return [{ type: 'tests-differ', text }];
}

export function statedProperty({ driver, plan: { oracle } }: Attempt, finding: Finding): Note[] {
  if (driver !== 'upstream' || oracle.type !== 'assertion' || finding.oracle !== 'assertion') return [];
  const text = `That the failing tests check a security property is the user's statement: ${oracle.property}`;
  return [{ type: 'stated-property', text }];
}

export function generatedCode({ generated_from, file }: BoundLabel): Note[] {
  if (generated_from === undefined) return [];
  return [{ type: 'generated-code', text: `${file} is generated from ${generated_from}.` }];
}

export function sourceDiscrepancy({ body_match }: BoundLabel): Note[] {
  if (body_match !== 'truncated' && body_match !== 'different') return [];
  const text = `The dataset's body is ${body_match}; upstream's function was audited.`;
  return [{ type: 'source-discrepancy', text }];
}
