import { moduleOf } from './language.js';
import { withoutLineDirectives } from './languages/c-generated.js';
import type { InertRules, Message, Surroundings } from './languages/inert-rules.js';
import type { CodeFunction } from './languages/language-module.js';
import { expressionOf, field, isComment, partsOf } from './languages/nodes.js';
import { range } from './line-changes.js';
import { type SyntaxNode, withoutComments, withSyntaxTree } from './syntax-tree.js';

/** A simple statement, the head of a compound one, or the `end` of a compound one. */
export interface Statement {
  type: 'signature' | 'if' | 'head' | 'simple' | 'end';
  tokens: string[];
  /** How the tokens nest, in a language where they alone do not say. */
  shape: string;
  lines: number[];
  /** For the first head of a compound statement: its own `end`. */
  end?: Statement;
  /** For a head: its condition only reads. */
  pure?: boolean;
  message?: Message;
  /** It sets a variable to a value that `return` would hand on unchanged. */
  holdsResult?: boolean;
}

/** A function as a flat list, less what its language calls inert: what is left is what it does. */
export interface FunctionStatements {
  statements: Statement[];
  /** Every name in it. */
  names: Set<string>;
  /** The variables that can take another name unseen, in order of declaration. */
  locals: string[];
}

interface Reading {
  rules: InertRules;
  around: Surroundings;
  /** The file's line for the first line of the tree. */
  firstLine: number;
}

const BLOCK = /^(compound_statement|statement_block|block|(switch|constructor)_body|(switch|match)_block)$/;
const CONTROL = /^(if|for|for_in|while|do|switch|case|labeled|try|with|match)_statement$|^for_range_loop$/;
const JAVA_CONTROL =
  /^(enhanced_for|try_with_resources|synchronized)_statement$|^switch_(expression|rule|\w+_group)$/;
const RUST_CONTROL = /^(if|for|while|loop|match)_expression$|^(unsafe_block|match_arm)$/;
const GO_CONTROL = /^(\w+_switch|select)_statement$|^(expression|type|communication|default)_case$/;
const BRANCH = /^(else|elif|catch|except|finally|case)_clause$|^switch_(case|default)$/;
const CONDITIONAL_COMPILATION = /^preproc_(if|ifdef|else|elif|elifdef)$/;
const STATEMENT =
  /_statement$|^(statement_list|declaration|lexical_declaration|variable_declaration|preproc_(def|call))$/;

export async function statementsOf(
  path: string,
  fileText: string,
  code: CodeFunction,
): Promise<FunctionStatements> {
  const rules = moduleOf(path)?.inert;
  if (!rules) return opaque(code);
  if (rules.hasMacros) return statementsBehindMacros(path, rules, fileText, code);
  return withSyntaxTree(path, fileText, (root) => {
    const node = root.descendantForIndex(code.startOffset, code.endOffset) ?? root;
    if (node.hasError) return opaque(code);
    const decorated = field(node, 'definition');
    const body = field(decorated ?? node, 'body');
    const parts = decorated ? [...node.children, ...decorated.children] : node.children;
    const head = parts.filter(({ id }) => id !== body?.id && id !== decorated?.id);
    const reading = { rules, around: { fileText, functionName: code.name, signature: [] }, firstLine: 1 };
    const statements = [statement('signature', head, reading), ...(body ? flatten(body, reading) : [])];
    // `() => { value }` returns nothing, and `() => value` does.
    (statements[0] as Statement).shape += BLOCK.test(body?.type ?? '') ? '' : ' returns its body';
    return { statements, names: namesOf(code), locals: renamable(node, reading) };
  });
}

/** Macros in a signature derail the grammar, so the body is parsed behind a plain one. */
async function statementsBehindMacros(
  path: string,
  rules: InertRules,
  fileText: string,
  code: CodeFunction,
): Promise<FunctionStatements> {
  // A `#line` can stand anywhere, even in the middle of a statement, where the grammar does not expect it.
  const text = withoutLineDirectives(await withoutComments(path, code.text));
  const brace = Math.max(0, text.indexOf('{'));
  const head = text.slice(0, brace);
  const firstLine = code.startLine + head.split('\n').length - 1;
  const signature = head.match(/"(?:\\.|[^"\\])*"|\w+|\S/g) ?? [];
  const reading = { rules, around: { fileText, functionName: code.name, signature }, firstLine };
  const lines = range(code.startLine, firstLine);
  return withSyntaxTree(path, `void f() ${text.slice(brace)}`, (root) => ({
    statements: [
      { type: 'signature', tokens: rules.respell(signature), shape: '', lines },
      ...root.children.flatMap((node) => flatten(field(node, 'body') ?? node, reading)),
    ],
    names: namesOf({ text }),
    locals: root.hasError ? [] : renamable(root, reading),
  }));
}

/** Text that no rule can speak for: each line is a statement, spaces and all. */
function opaque(code: CodeFunction): FunctionStatements {
  const statements = code.text
    .split('\n')
    .map(
      (line, at): Statement => ({ type: 'simple', tokens: [line], shape: '', lines: [code.startLine + at] }),
    );
  return { statements, names: namesOf(code), locals: [] };
}

function namesOf({ text }: { text: string }): Set<string> {
  return new Set(text.match(/[\p{ID_Continue}$]+/gu));
}

/** The locals of which every token with that name is a use, within the scope of a declaration. */
function renamable(node: SyntaxNode, { rules, around }: Reading): string[] {
  const locals = rules.localsOf(node, around);
  const tokens = leavesOf(node, []);
  const isUse = (token: SyntaxNode): boolean =>
    rules.isVariable(token) &&
    locals.some(
      ({ name, start, end }) => name === token.text && start <= token.startIndex && token.endIndex <= end,
    );
  // A use within a template is part of a literal, which keeps the old name.
  const inLiterals = node
    .descendantsOfType(rules.literals)
    .flatMap((one) => one.descendantsOfType('identifier'));
  const fixed = new Set([...tokens.filter((token) => !isUse(token)), ...inLiterals].map(({ text }) => text));
  return [...new Set(locals.map(({ name }) => name))].filter((name) => !fixed.has(name));
}

function isCompound({ type }: SyntaxNode): boolean {
  return [CONTROL, JAVA_CONTROL, RUST_CONTROL, GO_CONTROL, BRANCH, CONDITIONAL_COMPILATION].some((kind) =>
    kind.test(type),
  );
}

function flatten(node: SyntaxNode, reading: Reading): Statement[] {
  const { rules, around } = reading;
  if (isComment(node) || rules.isIdle(node, around)) return [];
  if (node.type === 'statement_list') return node.children.flatMap((child) => flatten(child, reading));
  if (BLOCK.test(node.type)) return flattenBlock(node, reading);
  if (isCompound(node)) return flattenCompound(node, reading);
  // In Rust, `if` and the loops are expressions.
  const expression = expressionOf(node);
  if (expression && isCompound(expression)) return flattenCompound(expression, reading);
  const simple = statement('simple', [node], reading);
  const assignment = simple.tokens.indexOf('=');
  simple.message = node.hasError ? undefined : rules.messageOf(node, around);
  simple.holdsResult =
    assignment > 0 &&
    node.descendantsOfType(['init_declarator', 'variable_declarator', 'assignment']).length === 1 &&
    node.childrenForFieldName('declarator').length <= 1 &&
    rules.keepsResult(simple.tokens.slice(0, assignment), around);
  return simple.tokens.length > 0 ? [simple] : [];
}

function flattenBlock(block: SyntaxNode, reading: Reading): Statement[] {
  const inner = block.children
    .filter(({ type }) => type !== '{' && type !== '}')
    .flatMap((child) => flatten(child, reading));
  const { parent } = block;
  // A block among statements is a scope of its own, or the body of a macro that loops.
  const standsAlone =
    parent !== null &&
    (BLOCK.test(parent.type) || /^(statement_list|case_statement|switch_\w+|preproc_\w+)$/.test(parent.type));
  const isBody = parent !== null && isCompound(parent);
  const misread = isBody && parent.hasError && !block.hasError;
  const matters =
    standsAlone || misread || (isBody && !reading.rules.hasOptionalBraces(block, reading.around));
  const onlyLogs = inner.length > 0 && inner.every(({ message }) => message?.kind === 'log');
  if (!matters || (onlyLogs && !standsAlone)) return inner;
  // The mark goes on the first statement, so that a guard and its body stay neighbours.
  const [first] = inner;
  if (first) first.shape += ' in braces';
  return standsAlone && first ? [...inner, endMark()] : inner;
}

function flattenCompound(node: SyntaxNode, reading: Reading): Statement[] {
  const statements: Statement[] = [];
  let head: SyntaxNode[] = [];
  const closeHead = (): void => {
    const opensIf = statements.length === 0 && /^(if_(statement|expression)|elif_clause)$/.test(node.type);
    const made = statement(opensIf ? 'if' : 'head', head, reading);
    made.pure = head.filter((part) => part.isNamed && !isComment(part)).every(reading.rules.isPure);
    if (made.tokens.length > 0) statements.push(made);
    head = [];
  };
  for (const [index, child] of node.children.entries()) {
    const inHead = /^(initializer|condition)$/.test(node.fieldNameForChild(index) ?? '');
    const isBody = BLOCK.test(child.type) || isCompound(child) || STATEMENT.test(child.type);
    if (inHead || !isBody) head.push(child);
    else {
      closeHead();
      statements.push(...flatten(child, reading));
    }
  }
  closeHead();
  const end = endMark();
  if (statements[0]) statements[0].end = end;
  return [...statements, end];
}

function endMark(): Statement {
  return { type: 'end', tokens: [], shape: '', lines: [] };
}

function statement(type: Statement['type'], nodes: SyntaxNode[], { rules, firstLine }: Reading): Statement {
  const leaves = nodes.flatMap((node) => leavesOf(node, rules.literals));
  const tokens = leaves.map(({ text }) => text.trim()).filter(Boolean);
  if (tokens.at(-1) === ';') tokens.pop();
  const [first, last] = [leaves[0], leaves.at(-1)];
  const lines =
    first && last ? range(first.startPosition.row + firstLine, last.endPosition.row + firstLine) : [];
  const shape = rules.layoutMatters ? nodes.map(shapeOf).join('') : '';
  return { type, tokens: rules.respell(tokens), shape, lines };
}

/** The nesting of the statements within a node, which is all that layout can change. */
export function shapeOf(node: SyntaxNode): string {
  const nests = (part: SyntaxNode): boolean =>
    BLOCK.test(node.type) || node.type === 'statement_list' || BLOCK.test(part.type);
  return partsOf(node)
    .map((part) => (nests(part) ? `(${shapeOf(part)})` : shapeOf(part)))
    .join('');
}

export function leavesOf(node: SyntaxNode, literals: string[]): SyntaxNode[] {
  if (isComment(node) || node.type === 'line_continuation') return [];
  if (node.childCount === 0 || literals.includes(node.type)) return [node];
  return node.children.flatMap((child) => leavesOf(child, literals));
}
