import { type lineChanges, partsOf, range, type SyntaxNode } from '../../code/index.js';

export type Hunk = ReturnType<typeof lineChanges>[number];

/** One replacement in a file's text. */
export interface Edit {
  start: number;
  end: number;
  text: string;
}

export function applyEdit(source: string, { start, end, text }: Edit): string {
  return source.slice(0, start) + text + source.slice(end);
}

export const squeeze = (text: string): string => text.replace(/\s+/g, '');

/** The nodes of the fixed file that have a part on a line of these hunks, outermost first. */
export function nodesIn(root: SyntaxNode, hunks: readonly Hunk[]): SyntaxNode[] {
  const rows = hunks.flatMap(({ after }) => range(after.start - 1, after.start + after.count - 2));
  const touches = ({ startPosition, endPosition }: SyntaxNode): boolean =>
    rows.some((row) => startPosition.row <= row && row <= endPosition.row);
  const under = (node: SyntaxNode): SyntaxNode[] =>
    partsOf(node)
      .filter(touches)
      .flatMap((child) => [child, ...under(child)]);
  return under(root);
}

/** Says whether the fix wrote a node: it is on a new line, and the lines that the fix removed lack it. */
export function newnessIn(before: string, hunks: readonly Hunk[]): (node: SyntaxNode) => boolean {
  const lines = before.split('\n');
  const removed = hunks.map(({ before: { start, count } }) => lines.slice(start - 1, start - 1 + count));
  const oldCode = squeeze(removed.flat().join(''));
  return ({ startPosition, endPosition, text }) =>
    hunks.some(
      ({ after }) =>
        after.start <= endPosition.row + 1 &&
        startPosition.row + 1 < after.start + after.count &&
        after.count > 0,
    ) && !oldCode.includes(squeeze(text));
}

export function isString({ type }: SyntaxNode): boolean {
  return /^(string|template_string|\w*string_literal)$/.test(type);
}

export function isDocstring(node: SyntaxNode): boolean {
  return isString(node) && node.parent?.type === 'expression_statement';
}
