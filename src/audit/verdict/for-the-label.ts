import { type Attempt, type Coverage, type Run, runsOf } from '../model/attempt.js';
import { type BoundFunction, type Extent, isInert, lineOf } from '../model/binding.js';
import { coverageOf, finished } from './observations.js';
import { guardRejected } from './patch-execution.js';
import { revertedRuns } from './rewritten.js';

/** A line that only leaves or closes a block. */
const DOES_NO_WORK = /^(\W*|(return|break|continue|goto)\b[\s\w-]*;?|\W*else\W*)$/;

/**
 * The ways in which the fix turned an attack away that the labelled version let in. Such an attack did
 * something that the maintainer saw fit to prevent, even if no oracle reported it.
 */
export function attacksTurnedAway(attempts: Attempt[], bound: BoundFunction): string[] {
  const repairs = bound.changes.filter((change) => !isInert(change));
  if (repairs.length === 0) return [];
  return attempts.flatMap((attempt) => {
    const guard = repairs.find(
      (change) => ['guard', 'statement'].includes(change.kind) && guardRejected(attempt, bound, change),
    );
    if (guard)
      return `the new guard at line ${guard.fixed_lines[0]} rejected attempt ${attempt.number}'s attack`;
    const line = lineWithheld(attempt, bound);
    return line === undefined ? [] : `the fix keeps attempt ${attempt.number}'s attack from line ${line}`;
  });
}

/** The fix only changes bounds, and was seen to let the attack do more than before. */
export function onlyLoosens(attempt: Attempt, bound: BoundFunction): boolean {
  const onlyBounds = bound.changes.every((change) => isInert(change) || change.kind === 'bound');
  return onlyBounds && workingLines(attempt, bound).some(({ gained }) => gained > 0);
}

/** A line of both versions that the attack ran less often once the function was fixed. */
function lineWithheld(attempt: Attempt, bound: BoundFunction): number | undefined {
  return workingLines(attempt, bound).find(({ gained }) => gained < 0)?.line;
}

/** The lines that do work, and how many more times the attack ran each once the function was fixed. */
function workingLines(attempt: Attempt, bound: BoundFunction): { line: number; gained: number }[] {
  const exact = (runs: Run[]): Coverage | undefined => coverageOf(runs.filter(finished), bound.id);
  const before = exact(revertedRuns(attempt, bound));
  const after = exact(runsOf(attempt, 'fixed'));
  if (!before || !after || !bound.fixed) return [];
  const hitsAfter = hitsByText(after, bound.fixed);
  return [...hitsByText(before, bound.vulnerable)]
    .filter(([text]) => !DOES_NO_WORK.test(text))
    .map(([text, { line, hits }]) => ({ line, gained: (hitsAfter.get(text)?.hits ?? hits) - hits }));
}

function hitsByText(coverage: Coverage, extent: Extent): Map<string, { line: number; hits: number }> {
  const byText = new Map<string, { line: number; hits: number }>();
  for (const [number, hits] of Object.entries(coverage.lines)) {
    const text = lineOf(extent, Number(number))?.trim() ?? '';
    const earlier = byText.get(text) ?? { line: Number(number), hits: 0 };
    byText.set(text, { line: earlier.line, hits: earlier.hits + hits });
  }
  return byText;
}
