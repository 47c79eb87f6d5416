import { type Attempt, type Coverage, runsOf } from '../model/attempt.js';
import { type BoundFunction, type Change, isInert, onlyPrints, SIDES, type Side } from '../model/binding.js';
import { coverageOf, disputedLines, finished, hitsAt } from './observations.js';
import { probeDefect } from './probes.js';
import { upstreamRuns } from './rewritten.js';
import { invertedDifferential } from './witness.js';

/**
 * Coverage of one version of the function, from attack runs that came to their end. Counts are
 * derived from one another, so in a run that died the lines after the fault only seem to have run.
 */
export function exactCoverage(attempt: Attempt, id: string, version: Side): Coverage[] {
  return upstreamRuns(attempt)
    .filter((run) => run.input === 'attack' && finished(run))
    .flatMap((run) => run.coverage?.[id] ?? [])
    .filter((coverage) => coverage.version === version && coverage.calls > 0);
}

export function lineRan(attempt: Attempt, bound: BoundFunction, side: Side, line: number): boolean {
  const extent = bound[side];
  return (
    extent !== null && exactCoverage(attempt, bound.id, side).some((one) => hitsAt(one, extent, line) > 0)
  );
}

/** The labelled version ran every disputed line. */
export function ranDisputedLines(attempt: Attempt, bound: BoundFunction): boolean {
  return (
    exactCoverage(attempt, bound.id, 'vulnerable').length > 0 &&
    disputedLines(attempt, bound, 'vulnerable').every((line) => lineRan(attempt, bound, 'vulnerable', line))
  );
}

/** Check 7: what of the function's change this attempt left unexercised. */
export function unexercised(attempt: Attempt, bound: BoundFunction): string[] {
  if (bound.fixed === null) return ['the fix removes the function, so there is no patch of it to run'];
  if (disputedLines(attempt, bound, 'vulnerable').length === 0) {
    return [
      'the fix does not change the function, and the plan names no disputed line (give `disputed_lines`)',
    ];
  }
  // A fixed side that dies in this function has no exact counts, and its witness concerns only its own code.
  const inverted = invertedDifferential(attempt, bound) !== undefined;
  const sides = inverted ? (['vulnerable'] as const) : SIDES;
  const lines = sides.flatMap((side) => {
    const cold = disputedLines(attempt, bound, side).filter((line) => !lineRan(attempt, bound, side, line));
    return cold.length > 0
      ? `${namedLines(cold)} of the ${side} revision did not run (try an input that gets there and ends)`
      : [];
  });
  const needsNoInput = inverted ? onlyPrints : isInert;
  const changes = bound.changes.flatMap((change) =>
    needsNoInput(change) ? [] : (gapOf(attempt, bound, change) ?? []),
  );
  return [...changes, ...lines];
}

/** `line 4`, or `lines 4-6, 9`. */
function namedLines(lines: number[]): string {
  const firsts = lines.filter((line) => !lines.includes(line - 1));
  const lasts = lines.filter((line) => !lines.includes(line + 1));
  const spans = firsts.map((first, at) => (first === lasts[at] ? first : `${first}-${lasts[at]}`));
  return `${lines.length > 1 ? 'lines' : 'line'} ${spans.join(', ')}`;
}

function gapOf(attempt: Attempt, bound: BoundFunction, change: Change): string | undefined {
  const line = change.fixed_lines[0] ?? change.vulnerable_lines[0];
  const where = `${line === undefined ? '' : `at line ${line} `}(${change.text})`;
  if (change.kind === 'guard') {
    return guardRejected(attempt, bound, change)
      ? undefined
      : `no input took the rejecting branch of the new guard ${where}: try one that it rejects`;
  }
  const defect = probeDefect(attempt, bound, change) ?? unreached(attempt, bound, change);
  if (defect === undefined) return undefined;
  const what = change.kind === 'context' ? 'definition that it uses' : change.kind;
  return `no input probed the changed ${what} ${where}: ${defect}`;
}

function unreached(attempt: Attempt, bound: BoundFunction, change: Change): string | undefined {
  if (change.kind !== 'statement') return undefined;
  if (!compiled(attempt, bound, change)) return 'the probe does not count, as this build leaves the line out';
  const turned = branchesOf(attempt, bound, change).length === 0 || guardRejected(attempt, bound, change);
  return turned ? undefined : 'the probe does not count until its conditions have gone both ways';
}

function compiled(attempt: Attempt, bound: BoundFunction, change: Change): boolean {
  const [line] = change.fixed_lines;
  return line === undefined || exactCoverage(attempt, bound.id, 'fixed').some(({ lines }) => line in lines);
}

/** The conditions on the change's lines, as the fixed side ran them. */
function branchesOf(attempt: Attempt, bound: BoundFunction, change: Change): Coverage['branches'] {
  const branches = coverageOf(runsOf(attempt, 'fixed').filter(finished), bound.id)?.branches ?? [];
  return branches.filter(({ line }) => change.fixed_lines.includes(line));
}

export function guardRejected(attempt: Attempt, bound: BoundFunction, change: Change): boolean {
  const branches = branchesOf(attempt, bound, change);
  const taken = branches.every(
    (branch) => branch.true > 0 && (change.rejects_on === 'true' || branch.false > 0),
  );
  return branches.length > 0 && taken;
}
