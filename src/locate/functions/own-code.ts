import { moduleOf, type SyntaxNode, withoutComments, withSyntaxTree } from '../../code/index.js';
import type { ListedFunction } from './list-functions.js';

/** Space counts inside these nodes, so each is one token. */
const LITERAL = /string|regex|char_literal/;

interface Token {
  offset: number;
  text: string;
}

/**
 * The code of each function, as a text that is equal for two versions if they differ only in comments,
 * docstrings, layout, or the named functions inside them.
 */
export async function ownCode(
  path: string,
  text: string,
  functions: readonly ListedFunction[],
): Promise<Map<ListedFunction, string>> {
  if (functions.length === 0) return new Map();
  const indented = moduleOf(path)?.indented ?? false;
  const tokens = await withSyntaxTree(path, await withoutComments(path, text), (root) =>
    tokensOf(root, indented),
  );
  // An inner function follows its outer one in the list, and so takes its offsets from it.
  const owners = new Int32Array(text.length).fill(-1);
  for (const [index, code] of functions.entries()) owners.fill(index, code.startOffset, code.endOffset);
  const own = functions.map((): string[] => []);
  for (const token of tokens) own[owners[token.offset] ?? -1]?.push(token.text);
  return new Map(functions.map((code, index) => [code, JSON.stringify(own[index])]));
}

function tokensOf(root: SyntaxNode, indented: boolean): Token[] {
  const tokens: Token[] = [];
  // A stack, since generated code nests deeper than calls can.
  const pending: (SyntaxNode | Token)[] = [root];
  for (let next = pending.pop(); next; next = pending.pop()) {
    if ('offset' in next) {
      tokens.push(next);
      continue;
    }
    const { type, startIndex: offset } = next;
    if (indented && isDocstring(next)) continue;
    if (next.childCount === 0 || LITERAL.test(type)) {
      tokens.push({ offset, text: LITERAL.test(type) ? next.text : next.text.trim() });
      continue;
    }
    // Where indentation makes the blocks, a line that leaves one changes no token but this.
    if (indented && type === 'block')
      pending.push({ offset: next.parent?.startIndex ?? offset, text: '<end>' });
    for (const child of next.children.toReversed()) pending.push(child);
  }
  return tokens.filter(({ text }) => text !== '');
}

function isDocstring(node: SyntaxNode): boolean {
  if (node.type !== 'expression_statement' || node.childCount !== 1) return false;
  return node.firstChild?.type === 'string' && node.descendantsOfType('interpolation').length === 0;
}
