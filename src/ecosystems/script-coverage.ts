import { withSyntaxTree } from '../code/index.js';
import type { FunctionSpan } from './measuring.js';

interface Condition {
  line: number;
  lastLine: number;
  offset: number;
  consequence: { line: number; offset: number };
  isLast: boolean;
}

/** The `if` statements of a function, for a runtime that counts lines or ranges and no branches. */
export function conditionsOf(text: string, { file, startLine, endLine }: FunctionSpan): Promise<Condition[]> {
  return withSyntaxTree(file, text, (root) =>
    root.descendantsOfType(['if_statement', 'elif_clause']).flatMap((node) => {
      const [condition, block] = [node.childForFieldName('condition'), node.childForFieldName('consequence')];
      const first =
        block?.type === 'block' ? block.namedChildren.find(({ type }) => type !== 'comment') : block;
      const line = node.startPosition.row + 1;
      if (!condition || !first || line < startLine || line > endLine) return [];
      return {
        line,
        lastLine: condition.endPosition.row + 1,
        offset: node.startIndex,
        consequence: { line: first.startPosition.row + 1, offset: first.startIndex },
        isLast: node.endPosition.row + 1 === endLine,
      };
    }),
  );
}
