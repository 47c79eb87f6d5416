import { partsOf, type SyntaxNode } from '../../code/index.js';
import { type Edit, isString, squeeze } from './new-code.js';

export interface Weakening extends Edit {
  line: number;
  /** What was changed, in words. */
  change: string;
}

export interface NewCode {
  /** The nodes that the fix touches. */
  nodes: readonly SyntaxNode[];
  isNew(node: SyntaxNode): boolean;
  /** The vulnerable file. */
  before: string;
  python: boolean;
}

/** A part of a condition, and the value at which it checks nothing. */
interface Forced {
  node: SyntaxNode;
  value: boolean;
}

const BRANCH = /^(if_statement|if_expression|elif_clause|ternary_expression|conditional_expression)$/;
const LIST = /^(list|tuple|set|array|array_expression|array_initializer|initializer_list|literal_value)$/;
const REFUSAL = /^\{?\s*(raise|throw|return|continue|break|panic|goto)\b/;
/** Rust's `if let` binds names, so it cannot be a part of an expression. */
const BINDING = /^let_(condition|chain)$/;
const MAX_QUOTED = 60;

/** Each way to make one of the fix's new checks do less. */
export function weakenings(code: NewCode): Weakening[] {
  const forced = code.nodes.flatMap((node): Forced[] => {
    if (BRANCH.test(node.type)) return inBranch(node, code);
    return /^return_(statement|expression)$/.test(node.type) ? partsOf(node).flatMap(inAnswer) : [];
  });
  const lists = code.nodes.filter(({ type }) => LIST.test(type));
  return [
    ...forced.filter(({ node }) => isAllNew(node, code)).map((part) => force(part, code.python)),
    ...lists.flatMap((list) => withoutEachString(list, code)),
  ];
}

function inBranch(branch: SyntaxNode, { before }: NewCode): Forced[] {
  // Python's `a if condition else b` has no named fields.
  const [first, second] = partsOf(branch);
  const condition = branch.childForFieldName('condition') ?? second;
  const body = branch.childForFieldName('consequence') ?? first;
  if (!condition || !body || BINDING.test(condition.type)) return [];
  // A check either guards code that was there before, or leads to a refusal or to new code.
  const guardsOldCode =
    !REFUSAL.test(body.text) && squeeze(before).includes(squeeze(body.text).replace(/^\{|\}$/g, ''));
  return [{ node: condition, value: guardsOldCode }, ...operandsToward(condition, guardsOldCode)];
}

/** The operands that bring a condition nearer to `value` without settling it. */
function operandsToward(condition: SyntaxNode, value: boolean): Forced[] {
  const node = unwrapped(condition);
  const operator = operatorOf(node);
  if (operator === 'not') return partsOf(node).flatMap((part) => operandsToward(part, !value));
  if (!operator) return [];
  const settles = (operator === 'or') === value;
  return operandsOf(node, operator).flatMap((operand) => [
    ...(settles ? [] : [{ node: operand, value }]),
    ...operandsToward(operand, value),
  ]);
}

/** A function's answer may mean "safe" or "unsafe", so each operand is left out. */
function inAnswer(answer: SyntaxNode): Forced[] {
  const node = unwrapped(answer);
  const operator = operatorOf(node);
  if (operator !== 'and' && operator !== 'or') return [];
  return operandsOf(node, operator).flatMap((operand) => [
    { node: operand, value: operator === 'and' },
    ...inAnswer(operand),
  ]);
}

function unwrapped(node: SyntaxNode): SyntaxNode {
  const [only, other] = partsOf(node);
  const wraps = /^(parenthesized_expression|condition_clause|expression_list)$/.test(node.type);
  return wraps && only && !other ? unwrapped(only) : node;
}

const OPERATORS: Partial<Record<string, 'and' | 'or' | 'not'>> = {
  '&&': 'and',
  and: 'and',
  '||': 'or',
  or: 'or',
  '!': 'not',
  not: 'not',
};

function operatorOf(node: SyntaxNode): 'and' | 'or' | 'not' | undefined {
  if (!/^((binary|unary)_expression|(boolean|not)_operator)$/.test(node.type)) return undefined;
  return OPERATORS[node.children.find((child) => child && !child.isNamed)?.type ?? ''];
}

/** `a || b || c` has three operands, however the grammar nests them. */
function operandsOf(node: SyntaxNode, operator: string): SyntaxNode[] {
  return partsOf(node).flatMap((part) =>
    operatorOf(part) === operator ? operandsOf(part, operator) : [part],
  );
}

/** To force a part that holds an old check would undo more than the fix did. */
function isAllNew(part: SyntaxNode, code: NewCode): boolean {
  const node = unwrapped(part);
  return operatorOf(node) ? partsOf(node).every((inner) => isAllNew(inner, code)) : code.isNew(node);
}

/** The part is still evaluated, so that no name goes unused and no assignment in it is lost. */
function force({ node, value }: Forced, python: boolean): Weakening {
  // C has no `true` without a header.
  const [always, never] = python ? ['or True', 'and False'] : ['|| 0 < 1', '&& 1 < 0'];
  const text = `((${node.text}) ${value ? always : never})`;
  return weakening(node, text, `${quoted(unwrapped(node))} is ${value ? 'always' : 'never'} true`);
}

/** A neighbour takes the string's place, which keeps the list's syntax and length. */
function withoutEachString(list: SyntaxNode, { isNew }: NewCode): Weakening[] {
  const items = partsOf(list).map((item) =>
    item.type === 'literal_element' ? (partsOf(item)[0] ?? item) : item,
  );
  if (!items.every(isString)) return [];
  return items.filter(isNew).flatMap((item) => {
    const neighbour = items.find(({ text }) => text !== item.text);
    return neighbour ? weakening(item, neighbour.text, `${quoted(item)} is left out of its list`) : [];
  });
}

function weakening(node: SyntaxNode, text: string, change: string): Weakening {
  return { start: node.startIndex, end: node.endIndex, text, line: node.startPosition.row + 1, change };
}

function quoted({ text }: SyntaxNode): string {
  const line = text.replace(/\s+/g, ' ');
  return `\`${line.length > MAX_QUOTED ? `${line.slice(0, MAX_QUOTED)}…` : line}\``;
}
