import type { ParsedFile } from '../../cases/index.js';
import {
  type CodeFunction,
  isLinked,
  lineChanges,
  range,
  statementsOf,
  withoutComments,
  withoutLineDirectives,
} from '../../code/index.js';
import type { BoundFunction, Change, Extent } from '../model/binding.js';
import type { Candidate } from './bind-label.js';
import { classifyChanges } from './classify-changes.js';
import { newParameters } from './new-parameters.js';
import { redefinedNames, redefinitions } from './redefined-names.js';

export function functionId({ path, before }: ParsedFile, code: CodeFunction): string {
  const namesakes = before.functions.filter(({ qualifiedName }) => qualifiedName === code.qualifiedName);
  return `${path}:${code.qualifiedName}${namesakes.length > 1 ? `@${code.startLine}` : ''}`;
}

export function namesRedefinedIn(files: ParsedFile[]): Set<string> {
  // Nothing that was there before can have used the definitions of a new file.
  const existing = files.filter(({ before }) => before.text !== '');
  return redefinedNames(
    existing.flatMap(({ before, after }) => redefinitions(before, after)),
    files.flatMap(({ before }) => before.definitions),
  );
}

export async function bindFunction(
  file: ParsedFile,
  code: CodeFunction,
  redefined: Set<string>,
): Promise<BoundFunction> {
  const pair = file.changed.find(({ before }) => before?.startOffset === code.startOffset);
  const move = file.moved.get(code.startOffset);
  const home = move?.to ?? file;
  const after = move?.code ?? (pair ? pair.after : unchangedTwin(file, code));
  const context = await contextOf(file, home, code, redefined);
  const own = pair && after ? await ownChanges({ file, code }, { file: home, code: after }) : [];
  const heads = pair && after && (await newParameters({ file, code }, { file: home, code: after }));
  const removal: Change[] = after
    ? []
    : [{ kind: 'statement', vulnerable_lines: [], fixed_lines: [], text: 'removed' }];
  return {
    id: functionId(file, code),
    file: file.path,
    ...(after && home.fixedPath !== file.path && { fixed_file: home.fixedPath }),
    name: code.name,
    vulnerable: extentOf(code),
    fixed: after ? extentOf(after) : null,
    ...(heads && { new_parameters: heads }),
    changed_lines: after
      ? changedLines(code, after, isLinked(file.path))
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

/** What the function's text means differently after the fix. `home` is the file that holds it then. */
async function contextOf(
  file: ParsedFile,
  home: ParsedFile,
  code: CodeFunction,
  redefined: Set<string>,
): Promise<string[]> {
  const used = new Set((await withoutComments(file.path, code.text)).match(/[\w$]+/g));
  const around = redefinitions(file.before, home.after);
  const names = new Set([...redefined, ...around.flatMap((definition) => definition.names)]);
  const directives = around.filter(({ wholeFile }) => wholeFile).map(({ text }) => text);
  return [...[...names].filter((name) => used.has(name)), ...directives];
}

async function ownChanges(before: Candidate, after: Candidate): Promise<Change[]> {
  const changes = classifyChanges(
    await statementsOf(before.file.path, before.file.before.text, before.code),
    await statementsOf(after.file.fixedPath, after.file.after.text, after.code),
  );
  if (isLinked(before.file.path)) return changes;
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

/** A generator renumbers every `#line`, and no run passes them all. If nothing else differs, the first line stands for them. */
function changedLines(
  before: CodeFunction,
  after: CodeFunction,
  hasDirectives: boolean,
): BoundFunction['changed_lines'] {
  const compared = ({ text }: CodeFunction): string =>
    `${hasDirectives ? withoutLineDirectives(text) : text}\n`;
  const changes = lineChanges(compared(before), compared(after));
  if (changes.length === 0 && before.text !== after.text)
    return { vulnerable: [before.startLine], fixed: [after.startLine] };
  const linesOf = (code: CodeFunction, side: 'before' | 'after'): number[] =>
    changes.flatMap(({ [side]: { start, count } }) => {
      const first = Math.min(code.startLine + start - 1, code.endLine);
      return range(first, first + Math.max(1, count) - 1);
    });
  return { vulnerable: linesOf(before, 'before'), fixed: linesOf(after, 'after') };
}
