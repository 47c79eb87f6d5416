import type { SyntaxNode } from '../syntax-tree.js';
import { importedName } from './go-imports.js';
import type { FileDefinition, InertRules, Local, Message } from './inert-rules.js';
import { expressionOf, field, isComment, namesIn, partsOf, withoutSpaces } from './nodes.js';

const TEXT = ['interpreted_string_literal', 'raw_string_literal', 'rune_literal'];
/** A field of a nil pointer, an index and a division can all panic, so none is here. */
const PLAIN_VALUE = /^(identifier|true|false|nil|(int|float|rune|\w+_string)_literal)$/;
const HARMLESS_OPERATOR = /^([-+!<>]|[<>=!]=|&&|\|\|)$/;
const LOGGER = /^([sgk]?log|logrus|logger)$/;
/** `Fatal` and `Panic` end the program, so they are logic. */
const LOG_LEVEL = /^(Print|Trace|Debug|Info|Warn|Warning|Error)(f|ln)?$/;
const DIRECTIVE = /^\/[/*](go:|line |export | ?\+build )/;

export const goInert: InertRules = {
  literals: TEXT,
  layoutMatters: true,
  hasMacros: false,
  emptyStatement: ';',
  isIdle: ({ type }) => type === 'empty_statement' || type === ';',
  hasOptionalBraces: () => true,
  respell: (tokens) => tokens,
  messageOf,
  isPure,
  localsOf,
  // In `T{name: 1}` the name may be a field's.
  isVariable: ({ type, parent }) => type === 'identifier' && field(parent?.parent, 'key')?.id !== parent?.id,
  keepsResult: () => false,
  definitions: { from: 'tree', read: definitionsOf },
};

function isPure(node: SyntaxNode): boolean {
  if (PLAIN_VALUE.test(node.type)) return true;
  const combines =
    node.type === 'parenthesized_expression' || HARMLESS_OPERATOR.test(field(node, 'operator')?.text ?? '');
  return combines && partsOf(node).every(isPure);
}

function messageOf(statement: SyntaxNode): Message | undefined {
  const call = expressionOf(statement);
  const callee = call?.type === 'call_expression' ? field(call, 'function') : undefined;
  const [receiver, method] = [withoutSpaces(field(callee, 'operand')), field(callee, 'field')?.text ?? ''];
  const prints = receiver === 'fmt' && method.startsWith('Print');
  const logs = LOG_LEVEL.test(method) && /(^|\.)\w*log(ger|rus)?\b/i.test(receiver);
  if (!prints && !logs) return undefined;
  const args = partsOf(field(call, 'arguments'));
  const valueAsFormat = method.endsWith('f') && !TEXT.includes(args[0]?.type ?? '');
  const harmless = (prints || LOGGER.test(receiver)) && args.every(isPure) && !valueAsFormat;
  const kind = prints ? 'output' : 'log';
  return {
    kind: harmless ? kind : 'doubtful',
    channel: `${receiver}.${method}`,
    values: args.flatMap(valuesOf),
  };
}

function valuesOf(node: SyntaxNode): string[] {
  if (TEXT.includes(node.type)) return node.text.match(/%[^a-zA-Z%]*[a-zA-Z]/g) ?? [];
  return field(node, 'operator')?.text === '+' ? partsOf(node).flatMap(valuesOf) : [node.text];
}

function localsOf(functionNode: SyntaxNode): Local[] {
  // In `x := x + 1`, the second `x` is still the outer one.
  const declared = (name: SyntaxNode, from: number, to: number): Local[] => [
    { name: name.text, start: name.startIndex, end: name.endIndex },
    { name: name.text, start: from, end: to },
  ];
  const body = field(functionNode, 'body') ?? functionNode;
  const parameters = ['receiver', 'parameters']
    .flatMap((list) => partsOf(field(functionNode, list)))
    .flatMap((parameter) => parameter.childrenForFieldName('name'))
    .flatMap((name) => declared(name, body.startIndex, body.endIndex));
  const variables = body.descendantsOfType('short_var_declaration').flatMap((declaration) => {
    const end = declaration.parent?.endIndex ?? declaration.endIndex;
    return partsOf(field(declaration, 'left')).flatMap((name) => declared(name, declaration.endIndex, end));
  });
  return [...parameters, ...variables].filter(({ name }) => name !== '_');
}

function definitionsOf(root: SyntaxNode, textOf: (node: SyntaxNode) => string): FileDefinition[] {
  const define = (node: SyntaxNode, names: string[]): FileDefinition => ({
    text: textOf(node),
    names,
    captures: true,
  });
  const ownNames = (spec: SyntaxNode): string[] => spec.childrenForFieldName('name').map(({ text }) => text);
  return root.namedChildren.flatMap((node): FileDefinition[] => {
    if (isComment(node))
      return DIRECTIVE.test(node.text)
        ? [{ text: node.text.trim(), names: [], wholeFile: true, captures: true }]
        : [];
    if (node.type === 'import_declaration') {
      return node.descendantsOfType('import_spec').map((spec) => {
        const name = field(spec, 'name')?.text ?? importedName(field(spec, 'path')?.text.slice(1, -1) ?? '');
        // These two are imported for what they do to the whole program or file.
        return { ...define(spec, [name]), wholeFile: name === '_' || name === '.' };
      });
    }
    if (node.type === 'type_declaration')
      return partsOf(node).flatMap((spec) => typeDefinitions(spec, textOf));
    const specs = node.descendantsOfType(['const_spec', 'var_spec']);
    // A constant's place in its group gives it its value.
    if (node.type === 'const_declaration' && node.descendantsOfType('iota').length > 0)
      return [define(node, specs.flatMap(ownNames))];
    if (!/^(const|var)_declaration$/.test(node.type)) return [];
    return specs.map((spec) => define(spec, ownNames(spec))).filter(({ text }) => text !== '');
  });
}

/** A new field changes nothing for code that does not name it, unless it embeds a type. */
function typeDefinitions(spec: SyntaxNode, textOf: (node: SyntaxNode) => string): FileDefinition[] {
  const name = field(spec, 'name')?.text ?? '';
  const type = field(spec, 'type');
  if (type?.type !== 'struct_type') return [{ text: textOf(spec), names: [name], captures: true }];
  return partsOf(partsOf(type)[0]).map((member) => {
    const names = member.childrenForFieldName('name').map(({ text }) => text);
    const embeds = names.length === 0;
    const text = `${name} ${textOf(member)}`;
    return {
      text,
      names: embeds ? [name, ...namesIn(member, ['type_identifier'])] : names,
      captures: embeds,
    };
  });
}
