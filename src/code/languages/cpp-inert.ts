import type { SyntaxNode } from '../syntax-tree.js';
import { cInert } from './c-inert.js';
import type { InertRules, Message } from './inert-rules.js';
import { expressionOf, field, withoutSpaces } from './nodes.js';

/**
 * C's rules, less those that overloading breaks: `const` chooses between functions, `++n` and `n += 1`
 * may be different operators, and a variable for a result may copy it or move it.
 */
export const cppInert: InertRules = {
  ...cInert,
  respell: (tokens) => tokens.filter((token) => token !== '_U_'),
  keepsResult: () => false,
  messageOf: (statement, around) => streamedMessage(statement) ?? cInert.messageOf(statement, around),
  // A lambda's capture or a local class can bring a name in by ways that C does not have.
  localsOf: (functionNode, around) =>
    functionNode.descendantsOfType(['lambda_expression', 'field_declaration_list']).length > 0
      ? []
      : cInert.localsOf(functionNode, around),
};

function streamedMessage(statement: SyntaxNode): Message | undefined {
  const shown: SyntaxNode[] = [];
  let left = expressionOf(statement);
  while (left && field(left, 'operator')?.text === '<<') {
    shown.unshift(field(left, 'right') ?? left);
    left = field(left, 'left');
  }
  const stream = /^(?:std::)?c(out|err|log)$/.exec(withoutSpaces(left))?.[1];
  if (!stream) return undefined;
  const values = shown.filter(({ type, text }) => type !== 'string_literal' && !/^(std::)?endl$/.test(text));
  const kind = stream === 'out' ? 'output' : 'log';
  return {
    kind: shown.every(cInert.isPure) ? kind : 'doubtful',
    channel: stream,
    values: values.map(withoutSpaces),
  };
}
