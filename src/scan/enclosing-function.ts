import type { CodeFunction } from '../code/index.js';

const OPENS_FUNCTION = /=>|->\s*\{|\b(function|func|fn|fun|def|defp|sub)\b|\bdo(\s*\|.*\|)?\s*$/;

const indentOf = (text: string): number => text.search(/\S/);

/**
 * Names the function that holds a line, by words that an edit of its body leaves alone. A function with no
 * name, such as a route's handler, goes by the line that opens it. A line outside any function is its own name.
 */
export function enclosingFunction(lines: string[], functions: CodeFunction[], line: number): string {
  const named = functions.findLast(({ startLine, endLine }) => startLine <= line && line <= endLine);
  const own = lines[line - 1] ?? '';
  let indent = indentOf(own);
  let opening = '';
  // The outermost is taken, since a guard may wrap the rest of a function in a callback.
  for (const text of lines.slice(named?.startLine ?? 0, line - 1).reverse()) {
    if (indentOf(text) < 0 || indentOf(text) >= indent) continue;
    indent = indentOf(text);
    if (OPENS_FUNCTION.test(text)) opening = text;
  }
  const name = named ? `${named.qualifiedName}:${opening}` : opening || own;
  return name.replace(/\s+/g, '');
}
