import { type Attempt, type Finding, runsOf } from '../model/attempt.js';
import { type BoundLabel, SIDES } from '../model/binding.js';
import type { Note } from '../model/verdict.js';

/** The weaknesses that describe what an oracle reports, causes and broader classes included. */
const DESCRIBED_BY: [RegExp, number[]][] = [
  [/use-after|double-free|bad-free|invalid-free/, [119, 415, 416, 590, 672, 763, 825]],
  [
    /buffer-|param-overlap|negative-size|invalid-(read|write)|out-of-bounds/,
    [119, 120, 121, 122, 124, 125, 126, 127, 129, 131, 189, 190, 191, 193, 416, 680, 787, 805],
  ],
  [/SEGV|null/, [119, 125, 252, 416, 476, 690, 754, 787, 824]],
  [/integer|shift|division|FPE/, [189, 190, 191, 369, 680, 681, 682]],
  [/uninitiali[sz]ed/, [200, 457, 665, 824, 908, 909]],
  [/leak/, [399, 400, 401, 404, 772]],
  [/race|lock-order/, [362, 366, 667, 833]],
  [
    /limit|stack-overflow|allocation-size|out-of-memory/,
    [189, 190, 399, 400, 407, 674, 770, 789, 834, 835, 1333],
  ],
  [/ABRT/, [617]],
];
/** Improper input validation describes any of them. */
const ANY_MECHANISM = 20;

export function cweMismatch({ cwe = [], cve }: BoundLabel, finding: Finding): Note[] {
  const fitting = DESCRIBED_BY.find(([kind]) => kind.test(finding.kind))?.[1];
  const listed = cwe.map((id) => Number(id.replace(/\D/g, ''))).filter(Boolean);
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
  return body_match === 'truncated' || body_match === 'different'
    ? [
        {
          type: 'source-discrepancy',
          text: `The dataset's body is ${body_match}; upstream's function was audited.`,
        },
      ]
    : [];
}
