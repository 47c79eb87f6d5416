import type { SyntaxNode } from '../syntax-tree.js';
import { definitionsInC } from './c-file-level.js';
import { definesMacro, isPureInC, messageInC } from './c-messages.js';
import type { InertRules, Local, Surroundings } from './inert-rules.js';
import { expressionOf, field, nearest, partsOf, withoutSpaces } from './nodes.js';

/** They bind the compiler and change no behaviour. `_U_` is the usual macro for "unused". */
const ADVICE = /^(const|register|_U_)$/;
const LINKAGE = /^(static|extern|inline)$/;
const MACRO_NAME = /[A-Z]{2}|^_/;
const SCOPE = /^(compound_statement|for_statement)$/;

export const cInert: InertRules = {
  literals: ['string_literal', 'char_literal', 'raw_string_literal', 'system_lib_string'],
  layoutMatters: false,
  hasMacros: true,
  emptyStatement: ';',
  isIdle,
  hasOptionalBraces,
  respell,
  messageOf: messageInC,
  isPure: isPureInC,
  localsOf,
  isVariable: ({ type }) => type === 'identifier',
  keepsResult,
  definitions: { from: 'text', read: definitionsInC },
};

function isIdle(statement: SyntaxNode, around: Surroundings): boolean {
  if (statement.type === 'preproc_call') return withoutSpaces(field(statement, 'directive')) === '#line';
  if (statement.type === 'expression_statement' && partsOf(statement).length === 0) return true;
  // `(void)name;` quiets a warning. Only a parameter is sure to be no macro and no volatile register.
  const discarded = /^\(void\)(\w+)$/.exec(withoutSpaces(expressionOf(statement)))?.[1] ?? '';
  return parametersOf(around).includes(discarded) && !around.signature.includes('volatile');
}

/** A macro can stand for several statements, of which an `if` without braces holds only the first. */
function hasOptionalBraces(block: SyntaxNode, { fileText }: Surroundings): boolean {
  const [only, second] = partsOf(block);
  const expression = only && !second ? expressionOf(only) : undefined;
  const leading = /^\w+/.exec(expression?.text ?? '')?.[0];
  return leading === undefined || !(MACRO_NAME.test(leading) || definesMacro(fileText, leading));
}

function respell(all: string[]): string[] {
  const tokens = all.filter((token) => !ADVICE.test(token));
  const [, before, after] = /^(?:\+\+ (\w+)|(\w+) \+= 1)$/.exec(tokens.join(' ')) ?? [];
  const stepped = before ?? after;
  if (stepped) return [stepped, '++'];
  const wrapped = tokens[0] === 'return' && tokens[1] === '(' && tokens.indexOf(')') === tokens.length - 1;
  return wrapped ? ['return', ...tokens.slice(2, -1)] : tokens;
}

/** The signature is read from its tokens, since macros in it derail the grammar. */
function parametersOf({ signature }: Surroundings): string[] {
  const followsType = (at: number): boolean => /^[\w*&]+$/.test(signature[at - 1] ?? '');
  const endsParameter = (at: number): boolean => /^([,)[]|_U_)$/.test(signature[at + 1] ?? '');
  const isName = (token: string): boolean =>
    /^[a-z]\w*$/.test(token) && !/^(char|short|int|long|float|double|signed|unsigned|\w+_t)$/.test(token);
  return signature.filter((token, at) => isName(token) && followsType(at) && endsParameter(at));
}

function localsOf(functionNode: SyntaxNode, around: Surroundings): Local[] {
  const parameters = parametersOf(around).map((name) => ({ name, start: 0, end: functionNode.endIndex }));
  const declared = functionNode
    .descendantsOfType('declaration')
    .filter((declaration) => !partsOf(declaration).some(({ text }) => text === 'extern'))
    .flatMap((declaration) => declaration.childrenForFieldName('declarator'))
    .flatMap((declarator) => {
      const name = variableOf(declarator);
      const scope = nearest(declarator, SCOPE);
      return name && scope ? { name: name.text, start: name.startIndex, end: scope.endIndex } : [];
    });
  // A macro's text can use a local without naming it at the place of the call.
  const macros = around.fileText.match(/^[ \t]*#[ \t]*define(?:\\\r?\n|.)*/gm) ?? [];
  const captured = new Set(macros.join(' ').match(/\w+/g));
  return [...parameters, ...declared].filter(({ name }) => !captured.has(name));
}

function variableOf(declarator: SyntaxNode | undefined): SyntaxNode | undefined {
  if (!declarator || declarator.type === 'identifier') return declarator;
  const wraps = /^(init|pointer|array)_declarator$/.test(declarator.type);
  return wraps ? variableOf(field(declarator, 'declarator')) : undefined;
}

/** A variable of another type than the function's would convert the result on its way. */
function keepsResult(target: string[], { signature, functionName }: Surroundings): boolean {
  const returned = signature.slice(0, signature.indexOf(functionName)).filter((word) => !LINKAGE.test(word));
  return target.length > 1 && respell(returned).join(' ') === target.slice(0, -1).join(' ');
}
