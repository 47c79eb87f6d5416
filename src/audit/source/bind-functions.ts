import {
  type CodeFunction,
  changedFunctions,
  findFunctions,
  languageOf,
  lineChanges,
} from '../../code/index.js';
import type { BoundFunction, Change, Extent } from '../model/binding.js';
import { withoutComments } from './body-match.js';
import { classifyChanges } from './classify-changes.js';
import { outsideFunctions, type Parsed, redefinedNames } from './redefined-names.js';
import { range, statementsOf } from './statements.js';

/** A file on both sides, parsed. */
export interface ParsedFile {
  path: string;
  before: Parsed;
  after: Parsed;
  changed: { before?: CodeFunction; after?: CodeFunction }[];
}

export async function parseFile(path: string, before: string, after: string): Promise<ParsedFile> {
  return {
    path,
    before: { text: before, functions: await findFunctions(path, before) },
    after: { text: after, functions: await findFunctions(path, after) },
    changed: await changedFunctions(path, before, after),
  };
}

export function functionId({ path, before }: ParsedFile, code: CodeFunction): string {
  const namesakes = before.functions.filter(({ qualifiedName }) => qualifiedName === code.qualifiedName);
  return `${path}:${code.qualifiedName}${namesakes.length > 1 ? `@${code.startLine}` : ''}`;
}

export function namesRedefinedIn(files: ParsedFile[]): Set<string> {
  return new Set(files.flatMap(({ path, before, after }) => redefinedNames(path, before, after)));
}

export async function bindFunction(
  file: ParsedFile,
  code: CodeFunction,
  redefined: Set<string>,
): Promise<BoundFunction> {
  const pair = file.changed.find(({ before }) => before?.startOffset === code.startOffset);
  const after = pair ? pair.after : unchangedTwin(file, code);
  const used = new Set(withoutComments(file.path, code.text).match(/\w+/g));
  const context = [...redefined].filter((name) => used.has(name));
  const own = pair && after ? await ownChanges(file, code, after) : [];
  const removal: Change[] = after
    ? []
    : [{ kind: 'statement', vulnerable_lines: [], fixed_lines: [], text: 'removed' }];
  return {
    id: functionId(file, code),
    file: file.path,
    name: code.name,
    vulnerable: extentOf(code),
    fixed: after ? extentOf(after) : null,
    changed_lines: after
      ? changedLines(code, after)
      : { vulnerable: range(code.startLine, code.endLine), fixed: [] },
    changes: [
      ...own,
      ...removal,
      ...context.map((text): Change => ({ kind: 'context', vulnerable_lines: [], fixed_lines: [], text })),
    ],
  };
}

function unchangedTwin({ before, after }: ParsedFile, code: CodeFunction): CodeFunction | undefined {
  const namesakes = (functions: CodeFunction[]): CodeFunction[] =>
    functions.filter(({ qualifiedName }) => qualifiedName === code.qualifiedName);
  const candidates = namesakes(after.functions);
  const byPosition = candidates[namesakes(before.functions).indexOf(code)];
  return byPosition?.text === code.text
    ? byPosition
    : (candidates.find(({ text }) => text === code.text) ?? byPosition);
}

async function ownChanges(file: ParsedFile, before: CodeFunction, after: CodeFunction): Promise<Change[]> {
  const outside = [file.before, file.after].map((side) => outsideFunctions(file.path, side)).join('\n');
  const globals = new Set(outside.replace(/\([^()]*\)/g, '').match(/\w+/g));
  const changes = classifyChanges(
    await statementsOf(file.path, file.before.text, before),
    await statementsOf(file.path, file.after.text, after),
    (name) => !globals.has(name),
  );
  if (['c', 'cpp'].includes(languageOf(file.path) ?? '')) return changes;
  // Coverage of scripts counts a condition as a whole, so it cannot show that a part added to one has rejected anything.
  const extendsCondition = ({ kind, vulnerable_lines, rejects_on }: Change): boolean =>
    kind === 'guard' && vulnerable_lines.length > 0 && rejects_on === 'either';
  return changes.map((change) =>
    extendsCondition(change) ? { ...change, kind: 'bound', rejects_on: undefined } : change,
  );
}

function extentOf({ startLine, endLine, text }: CodeFunction): Extent {
  return { start_line: startLine, end_line: endLine, text };
}

function changedLines(before: CodeFunction, after: CodeFunction): BoundFunction['changed_lines'] {
  const changes = lineChanges(`${before.text}\n`, `${after.text}\n`);
  const linesOf = (code: CodeFunction, side: 'before' | 'after'): number[] =>
    changes.flatMap(({ [side]: { start, count } }) => {
      const first = Math.min(code.startLine + start - 1, code.endLine);
      return range(first, first + Math.max(1, count) - 1);
    });
  return { vulnerable: linesOf(before, 'before'), fixed: linesOf(after, 'after') };
}
