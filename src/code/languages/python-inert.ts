import type { SyntaxNode } from '../syntax-tree.js';
import type { FileDefinition, InertRules, Local, Message, Surroundings } from './inert-rules.js';
import { consistsOf, expressionOf, field, namesIn, nearest, partsOf, withoutSpaces } from './nodes.js';

const TEXT = ['string', 'string_start', 'string_content', 'string_end', 'escape_sequence'];
/** An attribute may be a property, and a subscript may raise or fill a `defaultdict`, so neither is here. */
const READING = [
  ...TEXT,
  ...['concatenated_string', 'interpolation', 'type_conversion', 'format_specifier'],
  ...['identifier', 'integer', 'float', 'true', 'false', 'none', 'tuple', 'parenthesized_expression'],
  ...['not_operator', 'boolean_operator', 'comparison_operator'],
];
const LOGGER_CALL =
  /^(self\.|cls\.)?_*(log|logger|logging)\.(debug|info|warn|warning|error|exception|critical)$/i;
const LOOKS_LIKE_LOGGING = /(^|[._])(log|logger|logging|warnings|stderr|stdout)\./i;
const SEES_LOCALS = /^(locals|vars|eval|exec|dir|_getframe|currentframe)$/;
const SCOPE = /^(function_definition|class_definition|lambda)$/;

export const pythonInert: InertRules = {
  literals: ['string'],
  layoutMatters: true,
  hasMacros: false,
  emptyStatement: 'pass',
  isIdle,
  hasOptionalBraces: () => true,
  respell: (tokens) => tokens,
  messageOf,
  isPure,
  localsOf,
  isVariable,
  keepsResult: (target) => target.length === 1,
  definitions: { from: 'tree', read: definitionsOf },
};

function isIdle(statement: SyntaxNode, { fileText, functionName }: Surroundings): boolean {
  if (statement.type === 'pass_statement') return true;
  // Some programs run their docstrings: PLY takes a lexer's patterns from those of `t_` and `p_` functions.
  const readsDocstrings = fileText.includes('__doc__') || /^[tp]_/.test(functionName);
  const expression = expressionOf(statement);
  return !readsDocstrings && expression !== undefined && consistsOf(expression, TEXT);
}

function isPure(node: SyntaxNode): boolean {
  if (node.type === 'keyword_argument') {
    const value = field(node, 'value');
    return value !== undefined && (withoutSpaces(node) === 'file=sys.stderr' || isPure(value));
  }
  const formats = field(node, 'operator')?.text === '%' && field(node, 'left')?.type === 'string';
  return (formats || READING.includes(node.type)) && partsOf(node).every(isPureOrText);
}

function isPureOrText(node: SyntaxNode): boolean {
  return TEXT.includes(node.type) && node.type !== 'string' ? true : isPure(node);
}

function messageOf(statement: SyntaxNode): Message | undefined {
  const call = expressionOf(statement);
  if (call?.type !== 'call') return undefined;
  const callee = withoutSpaces(field(call, 'function'));
  const list = field(call, 'arguments');
  const args = partsOf(list);
  const stream = args.map(withoutSpaces).find((arg) => arg.startsWith('file='));
  const kind = kindOf(callee, stream);
  if (!kind) return undefined;
  const placeholders = /%[-+ #\d.()\w]*?[a-zA-Z]|\{[^}]*\}/g;
  const values = args
    .filter((arg) => withoutSpaces(arg) !== stream)
    .flatMap((arg) => (arg.type === 'string' ? (arg.text.match(placeholders) ?? []) : arg.text));
  return {
    kind: list?.type === 'argument_list' && args.every(isPure) ? kind : 'doubtful',
    channel: `${callee} ${stream}`,
    values: callee.endsWith('.exception') ? [...values, 'the traceback'] : values,
  };
}

function kindOf(callee: string, stream: string | undefined): Message['kind'] | undefined {
  if (LOGGER_CALL.test(callee)) return 'log';
  if (callee !== 'print') return LOOKS_LIKE_LOGGING.test(callee) ? 'doubtful' : undefined;
  if (stream === undefined) return 'output';
  return stream === 'file=sys.stderr' ? 'log' : 'doubtful';
}

/** Parameters are no locals, since a caller can pass them by name. */
function localsOf(functionNode: SyntaxNode): Local[] {
  const definition = field(functionNode, 'definition') ?? functionNode;
  const body = field(definition, 'body');
  if (!body || namesIn(body).some((name) => SEES_LOCALS.test(name))) return [];
  const shared = body
    .descendantsOfType(['global_statement', 'nonlocal_statement'])
    .flatMap((statement) => namesIn(statement));
  const ofInnerScopes = body
    .descendantsOfType(['class_definition', 'parameters', 'lambda_parameters', 'dotted_name'])
    .flatMap((inner) => namesIn(inner));
  return body
    .descendantsOfType(['assignment', 'for_statement'])
    .filter((binding) => nearest(binding, SCOPE)?.id === definition.id)
    .flatMap((binding) => field(binding, 'left') ?? [])
    .filter((target) => consistsOf(target, ['identifier', 'pattern_list', 'tuple_pattern']))
    .flatMap((target) => namesIn(target))
    .filter((name) => !shared.includes(name) && !ofInnerScopes.includes(name))
    .map((name) => ({ name, start: body.startIndex, end: body.endIndex }));
}

function isVariable(token: SyntaxNode): boolean {
  const isLabel = ['attribute', 'name'].some((name) => field(token.parent, name)?.id === token.id);
  return token.type === 'identifier' && !isLabel;
}

function definitionsOf(block: SyntaxNode, textOf: (node: SyntaxNode) => string): FileDefinition[] {
  return partsOf(block).flatMap((node): FileDefinition[] => {
    const text = textOf(node);
    const expression = expressionOf(node);
    if (text === '' || (expression && consistsOf(expression, TEXT))) return [];
    if (/^(future_)?import/.test(node.type)) return importedNames(node);
    const owner = field(node, 'definition') ?? node;
    const body = field(owner, 'body');
    if (owner.type === 'class_definition' && body) {
      const head = node.text.slice(0, body.startIndex - node.startIndex).split(/:\s*(#.*\s*)*$/)[0] ?? '';
      const names = [...namesIn(field(owner, 'name')), 'self', 'cls'];
      return [{ text: head, names, captures: false }, ...definitionsOf(body, textOf)];
    }
    const names = namesIn(field(expression, 'left') ?? node);
    return [{ text, names, captures: true }];
  });
}

/** One definition for each imported name, so that a longer list changes only what it adds. */
function importedNames(statement: SyntaxNode): FileDefinition[] {
  const from = withoutSpaces(field(statement, 'module_name'));
  const items = statement.childrenForFieldName('name');
  if (items.length === 0 || statement.type === 'future_import_statement')
    return [{ text: statement.text, names: [], wholeFile: true, captures: true }];
  return items.map((item) => ({
    text: `from ${from} import ${item.text}`,
    names: namesIn(field(item, 'alias') ?? item),
    captures: true,
  }));
}
