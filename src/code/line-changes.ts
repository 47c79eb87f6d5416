import { type ChangeObject, diffLines } from 'diff';

/** One run of changed lines. Lines count from 1; a side with no lines starts at the line that follows. */
export interface LineChange {
  before: { start: number; count: number };
  after: { start: number; count: number };
}

export function lineChanges(before: string, after: string): LineChange[] {
  return changedRuns(diffLines(before, after));
}

/** Joins the neighbouring removals and additions of a diff, whatever its items are. */
export function changedRuns(diff: ChangeObject<unknown>[]): LineChange[] {
  const changes: LineChange[] = [];
  let beforeLine = 1;
  let afterLine = 1;
  let open: LineChange | undefined;
  for (const { added, removed, count } of diff) {
    if (!added && !removed) open = undefined;
    else {
      if (!open) {
        open = { before: { start: beforeLine, count: 0 }, after: { start: afterLine, count: 0 } };
        changes.push(open);
      }
      (added ? open.after : open.before).count += count;
    }
    if (!added) beforeLine += count;
    if (!removed) afterLine += count;
  }
  return changes;
}

/** The lines from `first` to `last`, both included. */
export function range(first: number, last: number): number[] {
  return Array.from({ length: Math.max(0, last - first + 1) }, (_, index) => first + index);
}
