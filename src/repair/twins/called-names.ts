import type { SyntaxNode } from '../../code/index.js';
import { nodesOf } from './twin-language.js';

const LAST_NAME = /(\w+)['"]?$/;

/**
 * The names of the functions and methods that a file of Python or JavaScript tests calls. A name that
 * it assigns to or quotes is left out, since the tests may mock that function themselves.
 */
export function calledNames(root: SyntaxNode): string[] {
  const lastNames = (nodes: (SyntaxNode | null)[]): string[] =>
    nodes.flatMap((node) => node?.text.match(LAST_NAME)?.[1] ?? []);
  const fields = (field: string, ...types: string[]): (SyntaxNode | null)[] =>
    nodesOf(root, ...types).map((node) => node.childForFieldName(field));
  const quoted = nodesOf(root, 'string').filter(({ text }) => !text.includes(' '));
  const mocked = new Set(lastNames([...quoted, ...fields('left', 'assignment', 'assignment_expression')]));
  const called = new Set(lastNames(fields('function', 'call', 'call_expression')));
  return [...called].filter((name) => !mocked.has(name));
}
