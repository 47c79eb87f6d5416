import { withoutCComments } from './c-definitions.js';
import { isCFamily } from './language.js';
import { COMMENT_TYPES } from './languages/nodes.js';
import { canParse, withSyntaxTree } from './syntax-tree.js';

/** The text with spaces in place of its comments, so that lines and offsets stay. */
export async function withoutComments(path: string, text: string): Promise<string> {
  // The grammars take a macro's whole text as one token, comments and all.
  if (isCFamily(path)) return withoutCComments(text);
  if (!canParse(path)) return text;
  return withSyntaxTree(path, text, (root) => {
    let blanked = '';
    for (const { startIndex, text: comment } of root.descendantsOfType(COMMENT_TYPES)) {
      if (startIndex < blanked.length) continue;
      blanked += text.slice(blanked.length, startIndex) + comment.replace(/./g, ' ');
    }
    return blanked + text.slice(blanked.length);
  });
}
