import type { SyntaxNode } from '../syntax-tree.js';
import type { FileDefinition, InertRules, Local, Message } from './inert-rules.js';
import { consistsOf, expressionOf, field, namesIn, nearest, partsOf, withoutSpaces } from './nodes.js';

const TEXT = ['string', 'string_fragment', 'escape_sequence'];
/** A property may be a getter, and reading one of `undefined` throws, so none is here. */
const READING = [
  ...TEXT,
  ...['template_string', 'template_substitution', 'binary_expression', 'parenthesized_expression'],
  ...['identifier', 'number', 'true', 'false', 'null', 'undefined'],
];
const LOGGER_CALL = /^(this\.)?_?(console|log|logger)\.(log|trace|debug|info|warn|error)$|^debug(log)?$/;
const LOOKS_LIKE_LOGGING = /(^|\.)_?(console|log|logger|stderr|stdout)(\.|$)/i;
const SHORTHAND = ['shorthand_property_identifier', 'shorthand_property_identifier_pattern'];
const FUNCTION = /function|^method_definition$|^class_static_block$/;
const BLOCK = /^(statement_block|for_statement|switch_body)$/;

/** `const`, `let` and `var` all say where a variable lives, and `'use strict'` is no idle string. */
export const javascriptInert: InertRules = {
  literals: ['string', 'template_string', 'regex', 'jsx_element', 'jsx_self_closing_element'],
  layoutMatters: true,
  hasMacros: false,
  emptyStatement: ';',
  isIdle: ({ type }) => type === 'empty_statement',
  // A block is the scope of the functions and classes that it declares.
  hasOptionalBraces: (block) => !partsOf(block).some(({ type }) => /^(function|class)_/.test(type)),
  respell: (tokens) => tokens,
  messageOf,
  isPure,
  localsOf,
  isVariable: ({ type }) => type === 'identifier',
  keepsResult: (target) => target.length === 2 && /^(const|let|var)$/.test(target[0] ?? ''),
  definitions: { from: 'tree', read: definitionsOf },
};

function isPure(node: SyntaxNode): boolean {
  const negates = node.type === 'unary_expression' && field(node, 'operator')?.text !== 'delete';
  return (negates || READING.includes(node.type)) && partsOf(node).every(isPure);
}

function messageOf(statement: SyntaxNode): Message | undefined {
  const call = expressionOf(statement);
  const callee = withoutSpaces(field(call, 'function'));
  const known = LOGGER_CALL.test(callee);
  if (call?.type !== 'call_expression' || !(known || LOOKS_LIKE_LOGGING.test(callee))) return undefined;
  const list = field(call, 'arguments');
  const args = partsOf(list);
  // The first argument is a format, so a value in it can swallow the others.
  const valueAsFormat = args.length > 1 && !consistsOf(args[0] as SyntaxNode, TEXT);
  const harmless = known && list?.type === 'arguments' && args.every(isPure) && !valueAsFormat;
  const values = [...args.flatMap(valuesOf), ...(callee === 'console.trace' ? ['the stack'] : [])];
  return { kind: harmless ? 'log' : 'doubtful', channel: callee, values };
}

function valuesOf(node: SyntaxNode): string[] {
  if (node.type === 'string') return node.text.match(/%[a-zA-Z]/g) ?? [];
  if (TEXT.includes(node.type)) return [];
  const joins = node.type === 'template_string' || field(node, 'operator')?.text === '+';
  return joins ? partsOf(node).flatMap(valuesOf) : [node.text];
}

function localsOf(functionNode: SyntaxNode): Local[] {
  const seesNames = namesIn(functionNode).includes('eval');
  if (seesNames || functionNode.descendantsOfType('with_statement').length > 0) return [];
  const within = (name: SyntaxNode | undefined, scope: SyntaxNode | undefined): Local[] =>
    name?.type === 'identifier' && scope
      ? [{ name: name.text, start: scope.startIndex, end: scope.endIndex }]
      : [];
  const parameters = [field(functionNode, 'parameter'), ...partsOf(field(functionNode, 'parameters'))];
  const declared = functionNode.descendantsOfType('variable_declarator').flatMap((declarator) => {
    const hoisted = declarator.parent?.type === 'variable_declaration';
    const scope = hoisted ? field(nearest(declarator, FUNCTION), 'body') : nearest(declarator, BLOCK);
    return within(field(declarator, 'name'), scope);
  });
  // In `{ name }` a variable's name is also the key.
  const keys = namesIn(functionNode, SHORTHAND);
  return [...parameters.flatMap((name) => within(name, functionNode)), ...declared].filter(
    ({ name }) => !keys.includes(name),
  );
}

function definitionsOf(block: SyntaxNode, textOf: (node: SyntaxNode) => string): FileDefinition[] {
  return partsOf(block).flatMap((node): FileDefinition[] => {
    const text = textOf(node);
    const expression = expressionOf(node);
    if (text === '') return [];
    if (expression?.type === 'string') return [{ text, names: [], wholeFile: true, captures: true }];
    const declaration = field(node, 'declaration') ?? node;
    const body = field(declaration, 'body');
    if (body?.type === 'class_body') {
      const head = partsOf(declaration).filter(({ id }) => id !== body.id);
      const names = [...namesIn(field(declaration, 'name')), 'this', 'super'];
      return [{ text: head.map(textOf).join(' '), names, captures: false }, ...definitionsOf(body, textOf)];
    }
    const declared = partsOf(declaration).filter(({ type }) => type === 'variable_declarator');
    const targets =
      declared.length > 0 ? declared.map((one) => field(one, 'name')) : [field(expression, 'left')];
    const types = ['identifier', 'property_identifier', 'private_property_identifier', ...SHORTHAND];
    const names = targets
      .flatMap((target) => namesIn(target ?? node, types))
      .filter((name) => name !== 'module' && name !== 'exports');
    return [{ text, names, captures: true }];
  });
}
