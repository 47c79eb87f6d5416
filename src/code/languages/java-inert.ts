import type { SyntaxNode } from '../syntax-tree.js';
import type { FileDefinition, InertRules, Local, Message } from './inert-rules.js';
import { expressionOf, field, namesIn, partsOf, withoutSpaces } from './nodes.js';

const TEXT = ['string_literal', 'character_literal'];
/** Reading a field of `null` throws, and so does dividing by zero, so neither is here. */
const PLAIN_VALUE = /^(identifier|true|false|\w+_literal)$/;
const HARMLESS_OPERATOR = /^([-+*!<>]|[<>=!]=|&&|\|\|)$/;
const LOGGER = /^(this\.)?_?(log|logger)$/i;
const LOG_LEVEL = /^(trace|debug|info|warn|warning|error|severe|fine|finer|finest)$/;
const LEVEL_QUERY = /^is(Trace|Debug|Info|Warn|Error)Enabled$/;
const TYPE_DECLARATION = /^(class|interface|enum|record|annotation_type)_declaration$/;

export const javaInert: InertRules = {
  literals: TEXT,
  layoutMatters: false,
  hasMacros: false,
  emptyStatement: ';',
  isIdle: ({ type }) => type === ';',
  hasOptionalBraces: () => true,
  respell: (tokens) => tokens,
  messageOf,
  isPure,
  localsOf,
  isVariable,
  // The variable's type may convert the value, or choose another overload.
  keepsResult: () => false,
  definitions: { from: 'tree', read: definitionsOf },
};

function isPure(node: SyntaxNode): boolean {
  if (PLAIN_VALUE.test(node.type)) return true;
  if (node.type === 'method_invocation')
    return LOGGER.test(receiverOf(node)) && LEVEL_QUERY.test(field(node, 'name')?.text ?? '');
  const combines =
    node.type === 'parenthesized_expression' ||
    (/^(binary|unary)_expression$/.test(node.type) && HARMLESS_OPERATOR.test(operatorOf(node)));
  return combines && partsOf(node).every(isPure);
}

function receiverOf(call: SyntaxNode): string {
  return withoutSpaces(field(call, 'object'));
}

function operatorOf(node: SyntaxNode): string {
  return field(node, 'operator')?.text ?? '';
}

function messageOf(statement: SyntaxNode): Message | undefined {
  const call = expressionOf(statement);
  if (call?.type !== 'method_invocation') return undefined;
  const [receiver, method] = [receiverOf(call), field(call, 'name')?.text ?? ''];
  const isStream = /^System\.(err|out)$/.test(receiver);
  if (!isStream && !LOGGER.test(receiver)) return undefined;
  const args = partsOf(field(call, 'arguments'));
  // `printf` throws when its format does not fit.
  const harmless = (isStream ? /^print(ln)?$/ : LOG_LEVEL).test(method) && args.every(isPure);
  const kind = receiver === 'System.out' ? 'output' : 'log';
  const values = args.flatMap(valuesOf);
  return { kind: harmless ? kind : 'doubtful', channel: `${receiver}.${method}`, values };
}

function valuesOf(node: SyntaxNode): string[] {
  if (TEXT.includes(node.type)) return node.text.match(/\{\d*\}/g) ?? [];
  return operatorOf(node) === '+' ? partsOf(node).flatMap(valuesOf) : [node.text];
}

/** Frameworks read the names of parameters, so only the variables of the body are here. */
function localsOf(method: SyntaxNode): Local[] {
  // In an inner class the name may mean an inherited field.
  if (method.descendantsOfType('class_body').length > 0) return [];
  return method.descendantsOfType('local_variable_declaration').flatMap((declaration) =>
    declaredNames(declaration).map((name) => ({
      name,
      start: declaration.startIndex,
      end: declaration.parent?.endIndex ?? declaration.endIndex,
    })),
  );
}

function declaredNames(declaration: SyntaxNode): string[] {
  return declaration.childrenForFieldName('declarator').flatMap((one) => field(one, 'name')?.text ?? []);
}

function isVariable({ id, type, parent }: SyntaxNode): boolean {
  const member = field(parent, parent?.type === 'method_invocation' ? 'name' : 'field');
  const isOtherName = /^(method_reference|switch_label|element_value_pair)$/.test(parent?.type ?? '');
  return type === 'identifier' && member?.id !== id && !isOtherName;
}

function definitionsOf(body: SyntaxNode, textOf: (node: SyntaxNode) => string): FileDefinition[] {
  return partsOf(body).flatMap((node): FileDefinition[] => {
    if (node.type === 'enum_body_declarations') return definitionsOf(node, textOf);
    const text = textOf(node);
    if (text === '') return [];
    const members = field(node, 'body');
    if (TYPE_DECLARATION.test(node.type) && members) {
      const head = node.children.filter(({ id }) => id !== members.id);
      const names = [...namesIn(field(node, 'name')), 'this', 'super'];
      return [
        { text: head.map(textOf).join(' '), names, captures: false },
        ...definitionsOf(members, textOf),
      ];
    }
    return [{ text, names: namesDefinedBy(node), captures: true }];
  });
}

function namesDefinedBy(node: SyntaxNode): string[] {
  if (node.type === 'import_declaration') return node.text.includes('*') ? [] : namesIn(node).slice(-1);
  if (node.type === 'enum_constant') return namesIn(field(node, 'name'));
  if (node.type === 'package_declaration') return [];
  // An initializer may set or fill anything that it names.
  return /^(field|constant)_declaration$/.test(node.type) ? declaredNames(node) : namesIn(node);
}
