import type { Finding } from '../model/attempt.js';
import type { BoundLabel } from '../model/binding.js';
import type { Oracle } from '../model/plan.js';

/** A family of faults, and the oracles that can see it. */
export interface FaultKind {
  name: string;
  seenBy: Oracle['type'][];
}

/** Valgrind is not among these, since it misses overflows on the stack and of globals. */
const BUILT_WITH_ASAN: Oracle['type'][] = ['asan', 'sanitizers', 'lsan', 'hang', 'assertion'];

export const FAULT_KINDS = {
  memory: { name: 'a memory fault', seenBy: BUILT_WITH_ASAN },
  member: { name: 'an overflow that stays inside its struct', seenBy: ['assertion'] },
  arithmetic: { name: 'an arithmetic fault', seenBy: ['ubsan', 'sanitizers'] },
  uninitialised: { name: 'the use of an uninitialised value', seenBy: ['msan', 'valgrind'] },
  leak: { name: 'a leak', seenBy: ['lsan', 'valgrind'] },
  race: { name: 'a race', seenBy: ['tsan'] },
  runaway: { name: 'a run that does not end', seenBy: ['hang', 'resource', 'sanitizers'] },
  property: { name: 'a broken security property', seenBy: ['assertion'] },
} satisfies Record<string, FaultKind>;

/** What an oracle reports, its family, and the weaknesses that describe it, causes and broader classes included. */
const REPORTS: [RegExp, FaultKind, number[]][] = [
  [/use-after|double-free|bad-free|invalid-free/, FAULT_KINDS.memory, [119, 415, 416, 590, 672, 763, 825]],
  [
    /buffer-|param-overlap|negative-size|invalid-(read|write)|out-of-bounds/,
    FAULT_KINDS.memory,
    [119, 120, 121, 122, 124, 125, 126, 127, 129, 131, 189, 190, 191, 193, 416, 680, 787, 805],
  ],
  [/SEGV|null/, FAULT_KINDS.memory, [119, 125, 252, 416, 476, 690, 754, 787, 824]],
  [/integer|shift|division|FPE/, FAULT_KINDS.arithmetic, [189, 190, 191, 369, 680, 681, 682]],
  [/uninitiali[sz]ed/, FAULT_KINDS.uninitialised, [200, 457, 665, 824, 908, 909]],
  [/leak/, FAULT_KINDS.leak, [399, 400, 401, 404, 772]],
  [/race|lock-order/, FAULT_KINDS.race, [362, 366, 667, 833]],
  [
    /limit|stack-overflow|allocation-size|out-of-memory/,
    FAULT_KINDS.runaway,
    [189, 190, 399, 400, 407, 674, 770, 789, 834, 835, 1333],
  ],
  [/ABRT/, FAULT_KINDS.memory, [617]],
];

/** Improper input validation describes any fault. */
export const ANY_MECHANISM = 20;

export function weaknessesOf({ cwe = [] }: BoundLabel): number[] {
  return cwe.map((id) => Number(id.replace(/\D/g, ''))).filter(Boolean);
}

export function weaknessesDescribing(finding: Finding): number[] | undefined {
  return REPORTS.find(([report]) => report.test(finding.kind))?.[2];
}

/** The family that a weakness names most narrowly. One that no sanitizer reports takes an assertion. */
export function kindOfWeakness(weakness: number): FaultKind {
  const fitting = REPORTS.filter(([, , weaknesses]) => weaknesses.includes(weakness));
  return fitting.sort((a, b) => a[2].length - b[2].length)[0]?.[1] ?? FAULT_KINDS.property;
}

/** The words by which a fix in C or C++ gives away a fault that ASan and UBSan do not see. */
export const REPAIR_WORDS = {
  leak: /free|delete|destroy|release|close|unref|clean/i,
  uninitialised: /memset|calloc|bzero|[^=!<>]= *(\{|0|NULL|nullptr|false|'\\0')/,
  race: /lock|mutex|atomic/i,
};
