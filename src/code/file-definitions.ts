import { moduleOf } from './language.js';
import type { FileDefinition } from './languages/inert-rules.js';
import type { CodeFunction } from './languages/language-module.js';
import { leavesOf, shapeOf } from './statements.js';
import { type SyntaxNode, withoutComments, withSyntaxTree } from './syntax-tree.js';

/** The macros, types, fields, imports and globals that a file defines outside its functions. */
export async function fileDefinitions(
  path: string,
  text: string,
  functions: CodeFunction[],
): Promise<FileDefinition[]> {
  const rules = moduleOf(path)?.inert;
  if (!rules) return [];
  const { definitions } = rules;
  if (definitions.from === 'text')
    return definitions.read(outsideFunctions(await withoutComments(path, text), functions));
  const textOf = (node: SyntaxNode): string => {
    const inside = functions.filter(
      (code) => code.startOffset < node.endIndex && node.startIndex < code.endOffset,
    );
    const tokens = leavesOf(node, rules.literals)
      .filter(
        ({ startIndex }) =>
          !inside.some((code) => code.startOffset <= startIndex && startIndex < code.endOffset),
      )
      .map((token) => token.text);
    if (tokens.at(-1) === ';') tokens.pop();
    return tokens.join(' ') + (inside.length > 0 ? '' : shapeOf(node));
  };
  return withSyntaxTree(path, text, (root) => definitions.read(root, textOf));
}

function outsideFunctions(text: string, functions: CodeFunction[]): string {
  let rest = '';
  let from = 0;
  for (const { startOffset, endOffset } of functions) {
    if (startOffset >= from) rest += `${text.slice(from, startOffset)}\n`;
    from = Math.max(from, endOffset);
  }
  return rest + text.slice(from);
}
