import { diffArrays } from 'diff';
import { changedRuns, type FunctionStatements, type Message, type Statement } from '../../code/index.js';
import { type Change, isInert } from '../model/binding.js';
import {
  foldNewTemporaries,
  isSubsequence,
  keyOf,
  type LogStatement,
  loggingWasHarmless,
  splitLogging,
  undoRenames,
} from './inert-edits.js';

const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;
const JUMP = /^(return|goto|break|continue|throw|raise|exit|_exit|abort)$/;
const TYPE_KEYWORD = /^(unsigned|signed|char|short|int|long|float|double|bool|volatile|static)$/;
/** Such as `u_char`, `uint8`, `size_t` and `U32`. */
const TYPE_ALIAS = /^(u_?\w*(int|char|long)\w*|\w+_t|[US]\d+)$/;
const TYPE_WORD = anyOf(TYPE_KEYWORD, TYPE_ALIAS);
const BOUND_TOKEN = /^([<>]=?|[=!]==?|sizeof|\[|len|length|min|max|MIN|MAX)$/;
const NUMBER = /^-?\d/;
/** A string, perhaps with a prefix such as `rb`, or a regular expression. */
const QUOTED = /^[a-zA-Z]{0,2}["'`/]./;
const NAMED_CONSTANT = /^[A-Z][A-Z\d_]+$/;
const LITERAL_WORD = /^(true|false|True|False|None|null|nullptr)$/;
const CONSTANT_TOKEN = anyOf(NUMBER, QUOTED, NAMED_CONSTANT, LITERAL_WORD);

function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'));
}

/**
 * What kinds of edit lead from one version of a function to the other. When in doubt an edit is
 * not inert, since an inert one lets a label be corrected unread.
 */
export function classifyChanges(before: FunctionStatements, after: FunctionStatements): Change[] {
  const changes = changesBetween(before, after, ['log']);
  if (changes.every(isInert)) return changes;
  const onlyPrints = changesBetween(before, after, ['log', 'output', 'doubtful']).every(isInert);
  return changes.map((one) => (onlyPrints && !isInert(one) ? { ...one, only_prints: true } : one));
}

/** `logs` are the kinds of message that count as logging. */
function changesBetween(
  before: FunctionStatements,
  after: FunctionStatements,
  logs: Message['kind'][],
): Change[] {
  const renamed = undoRenames(before, after);
  const old = splitLogging(before.statements, logs);
  const kept = new Set(renamed.map(keyOf));
  const nothingReplaced = old.logging.every((one) => kept.has(keyOf(one)));
  const isNew = (one: Statement): boolean =>
    nothingReplaced && !old.logging.some((other) => keyOf(other) === keyOf(one));
  const now = splitLogging(renamed, logs, isNew);
  const newLocals = after.locals.filter((name) => !before.names.has(name));
  const newLogic = foldNewTemporaries(now.logic, newLocals);
  const edits = hunks(old.logic, newLogic, keyOf);

  const placeOf = placesAmong([old.logic, newLogic], edits);
  const logEdits = hunks(old.logging, now.logging, (one) => `${keyOf(one)} ${placeOf(one)}`);
  const added = logEdits.flatMap((hunk) => hunk.added);
  const logging = logEdits.map((hunk) =>
    change(
      hunk.removed.every((one) => loggingWasHarmless(one, added, placeOf)) ? 'logging' : 'statement',
      hunk,
    ),
  );
  const changes = [...edits.flatMap(classifyHunk), ...logging];
  return changes.length > 0
    ? changes
    : [{ kind: 'cosmetic', vulnerable_lines: [], fixed_lines: [], text: 'layout, comments or names' }];
}

/** Says where logging stands: after how many of the statements that both versions have, and under what. */
function placesAmong(versions: Statement[][], edits: Hunk[]): (logging: LogStatement) => string {
  const edited = new Set(edits.flatMap(({ removed, added }) => [...removed, ...added]));
  const passed = new Map<Statement | undefined, number>();
  for (const logic of versions) {
    let count = 0;
    for (const one of logic) {
      count += Number(!edited.has(one));
      passed.set(one, count);
    }
  }
  return ({ after, conditions }) => [passed.get(after) ?? 0, ...conditions.map(keyOf)].join(' ');
}

interface Hunk<Item = Statement> {
  removed: Item[];
  added: Item[];
}

function hunks<Item>(before: Item[], after: Item[], key: (item: Item) => string): Hunk<Item>[] {
  return changedRuns(diffArrays(before.map(key), after.map(key))).map(({ before: old, after: now }) => ({
    removed: before.slice(old.start - 1, old.start - 1 + old.count),
    added: after.slice(now.start - 1, now.start - 1 + now.count),
  }));
}

function classifyHunk(hunk: Hunk): Change[] {
  const changes: Change[] = [];
  let { removed, added } = hunk;
  for (const head of hunk.added) {
    if (head.type !== 'if' || !added.includes(head)) continue;
    const previous = removed.find(({ type }) => type === 'if');
    if (previous && !addsCondition(previous, head)) continue;
    const body = previous ? [] : rejectingBody(head, added);
    // `f();` that became `if (f() < 0) return;` is all in the guard.
    const absorbed =
      previous ??
      removed.find((one) => one.type === 'simple' && head.tokens.join(' ').includes(one.tokens.join(' ')));
    const negated = head.tokens.some((token, at) => token === '!' && head.tokens[at + 1] === '(');
    changes.push({
      ...change('guard', { removed: absorbed ? [absorbed] : [], added: [head] }),
      rejects_on: body.length > 0 && !negated ? 'true' : 'either',
    });
    removed = removed.filter((one) => one !== absorbed);
    added = added.filter((one) => one !== head && !body.includes(one));
  }
  const rest = { removed: removed.filter(hasText), added: added.filter(hasText) };
  if (rest.removed.length + rest.added.length > 0) changes.push(change(kindOf(rest), rest));
  // A block that only lost its end has taken in the statements that follow.
  else if (removed.length > 0) changes.push({ ...change('statement', rest), text: 'the extent of a block' });
  return changes;
}

function hasText({ type }: Statement): boolean {
  return type !== 'end';
}

function addsCondition(before: Statement, after: Statement): boolean {
  const operators = ({ tokens }: Statement): number =>
    tokens.filter((token) => /^(&&|\|\||and|or)$/.test(token)).length;
  return operators(after) > operators(before) && isSubsequence(before.tokens, after.tokens);
}

/** The new statements under a new `if`, when they end by leaving. */
function rejectingBody(head: Statement, added: Statement[]): Statement[] {
  const body: Statement[] = [];
  for (const one of added.slice(added.indexOf(head) + 1)) {
    if (one.type !== 'simple') break;
    body.push(one);
    if (JUMP.test(one.tokens[0] ?? '')) return body;
  }
  return [];
}

function kindOf({ removed, added }: Hunk): Change['kind'] {
  const tokensOf = (statements: Statement[]): string[] => statements.flatMap(({ tokens }) => tokens);
  const differing = diffArrays(tokensOf(removed), tokensOf(added))
    .filter((part) => part.added || part.removed)
    .flatMap(({ value }) => value);
  const all = [...removed, ...added];
  const edited = removed.length > 0 && added.length > 0;
  if (all.some(({ type }) => type === 'signature')) return 'type';
  if (all.some(({ type, tokens }) => type === 'if' || /^(for|while)$/.test(tokens[0] ?? ''))) return 'bound';
  if (edited && differing.some((token) => TYPE_WORD.test(token))) return 'type';
  if (differing.some((token) => BOUND_TOKEN.test(token))) return 'bound';
  if (differing.some((token) => CONSTANT_TOKEN.test(token))) return 'constant';
  const declaration = all.every(
    ({ tokens }) =>
      tokens.length > 1 &&
      tokens.slice(0, 2).every((token) => IDENTIFIER.test(token)) &&
      !JUMP.test(tokens[0] ?? ''),
  );
  return edited && declaration ? 'type' : 'statement';
}

function change(kind: Change['kind'], { removed, added }: Hunk): Change {
  const linesOf = (statements: Statement[]): number[] => [
    ...new Set(statements.flatMap(({ lines }) => lines)),
  ];
  const text = ((added[0] ?? removed[0])?.tokens ?? [])
    .join(' ')
    .replace(/ ?(->|\.|[([]) ?| (?=[)\],])/g, '$1');
  return { kind, vulnerable_lines: linesOf(removed), fixed_lines: linesOf(added), text: text.slice(0, 100) };
}
