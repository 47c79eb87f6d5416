import type { SyntaxNode } from '../syntax-tree.js';
import type { CodeFunction, Signature, Syntax } from './language-module.js';
import { COMMENT_TYPES, field, partsOf } from './nodes.js';

const OWNER_TYPE =
  /^(class|module|class_definition|(class|struct)_specifier|(class|enum|interface|record)_declaration|(impl|trait)_item)$/;
const NAMING_TYPE = /^(variable_declarator|assignment_expression|pair|\w*field_definition)$/;
const VARIABLE_TYPE = /^(identifier|shorthand_property_identifier_pattern|variable_name)$/;

export function grammarFile(name: string): string {
  return `@vscode/tree-sitter-wasm/wasm/tree-sitter-${name}.wasm`;
}

/** The syntax of a language whose grammar can be trusted, given the types of node that are functions. */
export function treeSyntax(grammar: string, functionTypes: string[]): Syntax {
  return {
    grammar: grammarFile(grammar),
    findFunctions: (text, parse) => parse(text, (root) => functionsIn(root, functionTypes)),
    signatureOf: (text, code, parse) => parse(text, (root) => signatureIn(root, code)),
    withoutComments: (text, parse) => parse(text, (root) => blankComments(text, root)),
  };
}

export function functionsIn(root: SyntaxNode, types: string[]): CodeFunction[] {
  return root.descendantsOfType(types).flatMap((node) => parsedFunction(node) ?? []);
}

function signatureIn(root: SyntaxNode, code: CodeFunction): Signature | undefined {
  const whole = root.descendantForIndex(code.startOffset, code.endOffset);
  const node = field(whole, 'definition') ?? whole;
  const [list, body] = [field(node, 'parameters'), field(node, 'body')];
  if (!list || !body) return undefined;
  // In a language of indented blocks, a comment and the first line's indentation are part of the body.
  let last = body.previousSibling;
  while (last && COMMENT_TYPES.includes(last.type)) last = last.previousSibling;
  const end = last?.endIndex ?? body.startIndex;
  const text = (from: number, to: number): string =>
    code.text.slice(from - code.startOffset, to - code.startOffset);
  return {
    head: text(code.startOffset, end),
    parameters: partsOf(list).map((parameter) => ({ text: parameter.text, names: boundBy(parameter) })),
    rest: text(code.startOffset, list.startIndex) + text(list.endIndex, end),
  };
}

/** The names in a parameter, less those in its type and its default. */
function boundBy(node: SyntaxNode): string[] {
  if (VARIABLE_TYPE.test(node.type)) return [node.text];
  const unnamed = ['type', 'right', ...(node.type === 'pair_pattern' ? [] : ['value'])];
  const others = unnamed.map((name) => field(node, name)?.id);
  return partsOf(node).flatMap((part) => (others.includes(part.id) ? [] : boundBy(part)));
}

function blankComments(text: string, root: SyntaxNode): string {
  let blanked = '';
  for (const { startIndex, text: comment } of root.descendantsOfType(COMMENT_TYPES)) {
    if (startIndex < blanked.length) continue;
    blanked += text.slice(blanked.length, startIndex) + comment.replace(/./g, ' ');
  }
  return blanked + text.slice(blanked.length);
}

function parsedFunction(node: SyntaxNode): CodeFunction | undefined {
  const fullName = nameOf(node);
  if (fullName === undefined) return undefined;
  const parts = [...ownersOf(node), ...fullName.split(/::|\.(?:prototype\.)?/)];
  // A decorator such as `@login_required` is part of what a function does.
  const whole = node.parent?.type === 'decorated_definition' ? node.parent : node;
  return {
    name: parts.at(-1) ?? fullName,
    qualifiedName: parts.join('.'),
    startLine: whole.startPosition.row + 1,
    endLine: whole.endPosition.row + 1,
    startOffset: whole.startIndex,
    endOffset: whole.endIndex,
    text: whole.text,
  };
}

function nameOf(node: SyntaxNode): string | undefined {
  const name = node.childForFieldName('name');
  if (name) return name.text;
  let declarator = node.childForFieldName('declarator');
  if (declarator) {
    while (declarator?.type.endsWith('declarator')) {
      declarator = declarator.childForFieldName('declarator') ?? declarator.lastNamedChild;
    }
    return declarator?.text;
  }
  // An anonymous function goes by what it is assigned to.
  const { parent } = node;
  if (!parent || !NAMING_TYPE.test(parent.type)) return undefined;
  return parent.firstNamedChild?.text.replace(/^['"]|['"]$/g, '');
}

function ownersOf(node: SyntaxNode): string[] {
  const receiver = node.childForFieldName('receiver')?.descendantsOfType('type_identifier')[0];
  const owners = receiver ? [receiver.text] : [];
  for (let outer = node.parent; outer; outer = outer.parent) {
    if (!OWNER_TYPE.test(outer.type)) continue;
    const name = outer.childForFieldName('name') ?? outer.childForFieldName('type');
    if (name) owners.unshift(name.text);
  }
  return owners;
}
