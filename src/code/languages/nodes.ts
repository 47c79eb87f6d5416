import type { SyntaxNode } from '../syntax-tree.js';

export const COMMENT_TYPES = ['comment', 'line_comment', 'block_comment'];

export function isComment(node: SyntaxNode): boolean {
  return COMMENT_TYPES.includes(node.type);
}

/** The named children, without comments. */
export function partsOf(node: SyntaxNode | null | undefined): SyntaxNode[] {
  return node?.namedChildren.filter((child) => !isComment(child)) ?? [];
}

export function field(node: SyntaxNode | null | undefined, name: string): SyntaxNode | undefined {
  return node?.childForFieldName(name) ?? undefined;
}

/** The expression that is the whole of a statement. */
export function expressionOf(statement: SyntaxNode): SyntaxNode | undefined {
  const parts = partsOf(statement);
  return statement.type === 'expression_statement' && parts.length === 1 ? parts[0] : undefined;
}

/** Whether the node and every named node below it has one of the types. */
export function consistsOf(node: SyntaxNode, types: string[]): boolean {
  return types.includes(node.type) && partsOf(node).every((part) => consistsOf(part, types));
}

export function nearest(node: SyntaxNode, type: RegExp): SyntaxNode | undefined {
  let outer = node.parent;
  while (outer && !type.test(outer.type)) outer = outer.parent;
  return outer ?? undefined;
}

export function namesIn(node: SyntaxNode | undefined, types: string[] = ['identifier']): string[] {
  return node?.descendantsOfType(types).map(({ text }) => text) ?? [];
}

export function withoutSpaces(node: SyntaxNode | undefined): string {
  return node?.text.replace(/\s+/g, '') ?? '';
}

/** The lower-case words of a name in snake or camel case. */
export function wordsOf(name: string): string[] {
  const split = name.replace(/([a-z])([A-Z])/g, '$1_$2').toLowerCase();
  return split.match(/[a-z]+/g) ?? [];
}
