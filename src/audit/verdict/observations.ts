import { measuringOf } from '../../ecosystems/index.js';
import { type Attempt, type Coverage, type Finding, type Frame, type Run, runsOf } from '../model/attempt.js';
import { type BoundFunction, type Extent, SIDES, type Side } from '../model/binding.js';

/** A time limit means a hang only if the run that it is compared with needs this many times less. */
export const HANG_MARGIN = 4;

export const HYBRID_RUNS = 2;

/** The kind of an assertion's finding when the run failed on a name or a parameter that is not there. */
export const INTERFACE_MISMATCH = 'interface-mismatch';

/** The signature of every hang and of every growth past a limit. */
export const RUNAWAY = 'runaway';

/** The variant that is a side without the logging that the fix changed. */
export function quietVariant(side: Side): string {
  return `quiet-${side}`;
}

/** Where a fault surfaced: the innermost frame in the tree. */
export function siteOf(finding: Finding): Frame | undefined {
  return finding.frames[0];
}

/** A frame of the function, or of a copy that a build made of it, which only its name gives away. */
export function mayBeFrameOf({ function_id, symbol }: Frame, bound: BoundFunction): boolean {
  const name = symbol
    .replace(/[(<].*/, '')
    .split(/::|\s/)
    .at(-1);
  return function_id === null ? name === bound.name : function_id === bound.id;
}

/** Whether the function is in a language that is measured, but whose faults are seldom faults of memory. */
export function isScript({ file }: BoundFunction): boolean {
  const measuring = measuringOf(file);
  return measuring !== undefined && !measuring.crashes?.sanitizers.includes('asan');
}

/** What makes two findings the same violation. It leaves out the line, which a fix moves. */
export function signatureOf(finding: Finding): string {
  // A loop that also allocates or prints meets whichever limit comes first.
  if (finding.oracle === 'hang' || finding.oracle === 'resource') return RUNAWAY;
  const site = siteOf(finding);
  const place = site && (site.function_id ?? `${site.file}:${site.symbol}`);
  return [finding.oracle, finding.kind, place].filter(Boolean).join(' ');
}

/** The vulnerable side's runs of the attack and of a search. */
export function hostileRuns(attempt: Attempt): Run[] {
  return attempt.runs.filter((run) => run.variant === 'vulnerable' && run.input !== 'control');
}

export function shows(run: Run, signature: string): boolean {
  return run.findings.some((finding) => signatureOf(finding) === signature);
}

export function distinctFindings(runs: Run[]): Finding[] {
  const findings = runs.flatMap((run) => run.findings).reverse();
  return [...new Map(findings.map((finding) => [signatureOf(finding), finding])).values()].reverse();
}

/** The program came to its own end. UBSan and leak reports do not cut it short. */
export function finished(run: Run): boolean {
  const cannotRun = run.exit_code === 126 || run.exit_code === 127;
  const signalled = run.exit_code > 128 && run.exit_code <= 128 + 64;
  const harmless = run.findings.every(({ oracle }) => oracle === 'ubsan' || oracle === 'lsan');
  return run.limit === null && !cannotRun && !signalled && harmless;
}

export function coverageOf(runs: Run[], id: string): Coverage | undefined {
  return runs.find((run) => run.coverage?.[id])?.coverage?.[id];
}

export function reached(runs: Run[], id: string): boolean {
  return (coverageOf(runs, id)?.calls ?? 0) > 0;
}

/** Coverage was read on both sides and shows no call. With no coverage, nothing is known. */
export function neverReached(attempt: Attempt, id: string): boolean {
  return SIDES.every((side) => {
    const traced = runsOf(attempt, side).filter((run) => run.coverage !== null);
    return traced.length > 0 && !reached(traced, id);
  });
}

/** How often a line ran. One that compiles to nothing goes by the statement where it stands. */
export function hitsAt(coverage: Coverage, extent: Extent, line: number): number {
  const { lines } = coverage;
  for (let at = line; at <= extent.end_line; at++) if (at in lines) return lines[at] as number;
  for (let at = line; at >= extent.start_line; at--) if (at in lines) return lines[at] as number;
  return 0;
}

export function disputedLines(attempt: Attempt, bound: BoundFunction, side: Side): number[] {
  const named = side === 'vulnerable' ? (attempt.plan.disputed_lines[bound.id] ?? []) : [];
  return [...new Set([...bound.changed_lines[side], ...named])].sort((a, b) => a - b);
}

/** The disputed lines that the vulnerable side did not run. */
export function coldLines(attempt: Attempt, bound: BoundFunction): number[] {
  const coverage = coverageOf(hostileRuns(attempt), bound.id);
  const lines = disputedLines(attempt, bound, 'vulnerable');
  return lines.filter((line) => !coverage || hitsAt(coverage, bound.vulnerable, line) <= 0);
}

export interface Levels {
  function_reached: boolean;
  disputed_lines_executed: boolean;
  violation_seen: boolean;
}

/** The paper's three levels of execution, on the vulnerable side. */
export function levelsOf(attempt: Attempt, bound: BoundFunction): Levels {
  const runs = hostileRuns(attempt);
  const lines = disputedLines(attempt, bound, 'vulnerable');
  return {
    function_reached: reached(runs, bound.id),
    disputed_lines_executed: coldLines(attempt, bound).length < lines.length,
    violation_seen: runs.some((run) => run.findings.length > 0),
  };
}

/** Both sides ran as often as the plan says: a one-sided run supports no claim. */
export function twoSided(attempt: Attempt): boolean {
  return (
    attempt.stop === 'completed' &&
    SIDES.every((side) => runsOf(attempt, side).length >= attempt.plan.repeats)
  );
}

/** The runs of a function's hybrid, when one was built, and what had to move with the function. */
export function hybridOf(
  attempt: Attempt,
  id: string,
  direction: 'fix' | 'revert',
): { runs: Run[]; alone: boolean; togetherWith: string[] } | undefined {
  const hybrid = attempt.hybrids.find((one) => one.function_id === id && one.direction === direction);
  const runs = hybrid ? runsOf(attempt, hybrid.variant) : [];
  if (!hybrid || runs.length < HYBRID_RUNS) return undefined;
  return { runs, alone: hybrid.together_with.length === 0, togetherWith: hybrid.together_with };
}
