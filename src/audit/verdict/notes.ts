import type { Note } from '../../formats/index.js';
import { type Attempt, type Finding, runsOf } from '../model/attempt.js';
import { type BoundLabel, SIDES } from '../model/binding.js';
import { ANY_MECHANISM, weaknessesDescribing, weaknessesOf } from './fault-kinds.js';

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

export function sourceDiscrepancy({ body_match }: BoundLabel): Note[] {
  if (body_match !== 'truncated' && body_match !== 'different') return [];
  const text = `The dataset's body is ${body_match}; upstream's function was audited.`;
  return [{ type: 'source-discrepancy', text }];
}
