import { diffArrays } from 'diff';
import { changedRuns, moduleOf } from '../../code/index.js';
import { InputError } from '../../errors/index.js';
import type { BoundFunction } from '../model/binding.js';
import { isSubsequence } from './inert-edits.js';

/**
 * Refuses a plan's hybrid unless it is the fixed function with some of its edits undone. Anything else
 * could bring in a fault that neither revision has.
 */
export function checkHybrid(bound: BoundFunction, text: string): void {
  const refuse = (cause: string): never => {
    throw new InputError(
      `hybrids: ${bound.name} ${cause}. Start from the fixed function, and put the old lines back wherever they still compile.`,
    );
  };
  const indented = moduleOf(bound.file)?.indented;
  const linesOf = (code: string): string[] =>
    code
      .split('\n')
      .map((line) => (indented ? line.trimEnd() : line.trim()))
      .filter(Boolean);
  const old = linesOf(bound.vulnerable.text);
  const fixed = linesOf(bound.fixed?.text ?? refuse('has no fixed version'));
  const given = linesOf(text.trim());
  const times = (lines: string[], line: string): number => lines.filter((one) => one === line).length;

  const foreign = given.find((line) => !old.includes(line) && !fixed.includes(line));
  if (foreign) refuse(`has the line ${JSON.stringify(foreign.trim())}, which neither version has`);
  const repeated = given.find(
    (line) => /\w/.test(line) && times(given, line) > Math.max(times(old, line), times(fixed, line)),
  );
  if (repeated) refuse(`has the line ${JSON.stringify(repeated.trim())} more often than either version`);
  const { common, merged } = align(old, fixed);
  if (!isSubsequence(common, given)) refuse('drops or moves a line that both versions have');
  if (!isSubsequence(given, merged)) refuse('has a line where neither version has it');
  if (given.join('\n') === fixed.join('\n')) refuse('is the fixed version');
}

/** The lines of both versions, and all lines in each order in which a hybrid may have them. */
function align(old: string[], fixed: string[]): { common: string[]; merged: string[] } {
  const common: string[] = [];
  const merged: string[] = [];
  let from = 0;
  for (const { before, after } of changedRuns(diffArrays(old, fixed))) {
    const kept = old.slice(from, before.start - 1);
    from = before.start - 1 + before.count;
    const removed = old.slice(before.start - 1, from);
    const added = fixed.slice(after.start - 1, after.start - 1 + after.count);
    common.push(...kept);
    merged.push(...kept, ...added, ...removed, ...added, ...removed);
  }
  return { common: [...common, ...old.slice(from)], merged: [...merged, ...old.slice(from)] };
}
