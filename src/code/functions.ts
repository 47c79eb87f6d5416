import { scanDefinitions } from './c-definitions.js';
import { languageOf } from './language.js';
import { canParse, type SyntaxNode, withSyntaxTree } from './syntax-tree.js';

export interface CodeFunction {
  name: string;
  /** With its class or receiver, as in `Parser.parse`. */
  qualifiedName: string;
  /** Lines count from 1 and include both ends; the offsets index the text. */
  startLine: number;
  endLine: number;
  startOffset: number;
  endOffset: number;
  text: string;
}

const FUNCTION_TYPES = [
  'function_definition',
  'function_declaration',
  'generator_function_declaration',
  'function_expression',
  'arrow_function',
  'function_item',
  'method',
  'singleton_method',
  'method_definition',
  'method_declaration',
  'constructor_declaration',
];
/** What a misread macro leaves as a function's name. */
const C_KEYWORD = /^(if|else|for|while|switch|void|int|char|struct)$/;
const OWNER_TYPE = /^(class|class_(definition|declaration|specifier)|struct_specifier|impl_item|module)$/;

/** The named functions of a file in source order, nested ones included. None without a grammar. */
export async function findFunctions(path: string, text: string): Promise<CodeFunction[]> {
  if (!canParse(path)) return [];
  const language = languageOf(path);
  // The grammar misreads macros in C even where it reports no error. The scan, for its part, knows no C++.
  if (language === 'c' && !/^\s*(class|namespace|template)\b/m.test(text)) return scannedFunctions(text);
  const { parsed, flawless } = await withSyntaxTree(path, text, (root) => ({
    parsed: root.descendantsOfType(FUNCTION_TYPES).flatMap((node) => parsedFunction(node) ?? []),
    flawless: !root.hasError,
  }));
  if (flawless || (language !== 'c' && language !== 'cpp')) return parsed;
  const sound = parsed.filter(({ name }) => !C_KEYWORD.test(name));
  const gaps = scannedFunctions(text).filter(
    (one) => !sound.some((other) => other.startOffset < one.endOffset && one.startOffset < other.endOffset),
  );
  return [...sound, ...gaps].sort((a, b) => a.startOffset - b.startOffset);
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

function scannedFunctions(text: string): CodeFunction[] {
  let offset = 0;
  let line = 1;
  const newlines = (from: number, to: number): number => text.slice(from, to).split('\n').length - 1;
  return scanDefinitions(text)
    .sort((a, b) => a.start - b.start)
    .map(({ name, qualifiedName, start, end }) => {
      line += newlines(offset, start);
      offset = start;
      return {
        name,
        qualifiedName,
        startLine: line,
        endLine: line + newlines(start, end),
        startOffset: start,
        endOffset: end,
        text: text.slice(start, end),
      };
    });
}

/**
 * The functions whose own text differs between two versions of a file; one side is absent for a
 * function that was added or removed. A change inside a nested named function counts for it alone.
 */
export async function changedFunctions(
  path: string,
  beforeText: string,
  afterText: string,
): Promise<{ before?: CodeFunction; after?: CodeFunction }[]> {
  const before = withOwnText(await findFunctions(path, beforeText));
  const unmatched = new Set(withOwnText(await findFunctions(path, afterText)));
  const take = (matches: (other: OwnText) => boolean): OwnText | undefined => {
    const found = [...unmatched].find(matches);
    if (found) unmatched.delete(found);
    return found;
  };
  // Names repeat (overloads, #ifdef branches), so unchanged functions are paired off first.
  const changed = before
    .filter((old) => !take(({ name, own }) => name === old.name && own === old.own))
    .map((old) => ({ before: old.code, after: take(({ name }) => name === old.name)?.code }));
  return [...changed, ...[...unmatched].map(({ code }) => ({ after: code }))];
}

interface OwnText {
  code: CodeFunction;
  name: string;
  own: string;
}

function withOwnText(functions: CodeFunction[]): OwnText[] {
  return functions.map((code, index) => {
    let own = '';
    let from = code.startOffset;
    for (let next = index + 1; (functions[next]?.startOffset ?? Infinity) < code.endOffset; next++) {
      const nested = functions[next] as CodeFunction;
      if (nested.startOffset < from) continue;
      own += code.text.slice(from - code.startOffset, nested.startOffset - code.startOffset);
      from = nested.endOffset;
    }
    return { code, name: code.qualifiedName, own: own + code.text.slice(from - code.startOffset) };
  });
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
  if (
    !parent ||
    !/^(variable_declarator|assignment_expression|pair|\w*field_definition)$/.test(parent.type)
  ) {
    return undefined;
  }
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
