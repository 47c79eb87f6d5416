import type { InlineTest } from './language-module.js';

const LINE_COMMENT = /\/\/.*/;
const BLOCK_COMMENT = /\/\*(?:\/\*[\s\S]*?\*\/|[\s\S])*?\*\//;
const RAW_STRING = /\b[bc]?r(#*)"[\s\S]*?"\1/;
const STRING = /"(?:\\[\s\S]|[^"\\])*"/;
const CHARACTER = /'(?:\\.[\w{}]*|[^'\\])'/;
const NOT_CODE = new RegExp(
  [LINE_COMMENT, BLOCK_COMMENT, RAW_STRING, STRING, CHARACTER].map(({ source }) => source).join('|'),
  'g',
);

/** Such as `#[cfg(test)]`, `#[cfg(all(test, unix))]`, `#[test]` and `#[tokio::test(…)]`. */
const ONLY_IN_TESTS = /#\[\s*(?:cfg\(\s*(?:all\([^()]*)?\btest\b|(?:\w+::)*test\b)/;
const ATTRIBUTES = /(?:#\[(?:[^[\]]|\[[^[\]]*\])*\]\s*)+/g;
/** A field, an arm or a statement can have such an attribute too, and is no item. */
const ITEM =
  /(?:pub(?:\([^)]*\))?\s+)?(?:async|const|enum|extern|fn|impl|macro_rules|mod|static|struct|trait|type|unsafe|use)\b/y;

/** The text with spaces in place of its comments and literals. */
function bareRust(text: string): string {
  return text.replace(NOT_CODE, (found) => found.replace(/[^\n]/g, ' '));
}

/** The outermost items that only a test build has. It reads plain text, since its callers cannot wait for a parser. */
export function rustTestItems(text: string): InlineTest[] {
  const code = bareRust(text);
  const items: InlineTest[] = [];
  for (const { 0: attributes, index } of code.matchAll(ATTRIBUTES)) {
    ITEM.lastIndex = index + attributes.length;
    if (index < (items.at(-1)?.end ?? 0) || !ONLY_IN_TESTS.test(attributes) || !ITEM.test(code)) continue;
    const start = withDocComment(text, index);
    items.push({ start, end: endOfItem(code, ITEM.lastIndex), nested: depthAt(code, index) > 0 });
  }
  return items;
}

/** A doc comment that lost its item would not compile. */
function withDocComment(text: string, index: number): number {
  const lines = text.slice(0, index).split('\n');
  let start = index - (lines.at(-1)?.trim() === '' ? (lines.pop() ?? '').length : 0);
  while (lines.at(-1)?.trimStart().startsWith('///')) start -= (lines.pop() ?? '').length + 1;
  return start;
}

function depthAt(code: string, index: number): number {
  const before = code.slice(0, index);
  return before.split('{').length - before.split('}').length;
}

/** The offset after the first `;` or block that is not within brackets. */
function endOfItem(code: string, from: number): number {
  let depth = 0;
  for (let at = from; at < code.length; at++) {
    const character = code[at] as string;
    if ('([{'.includes(character)) depth++;
    if (')]}'.includes(character)) depth--;
    if (depth > 0 || !';}'.includes(character)) continue;
    return character === '}' && code[at + 1] === ';' ? at + 2 : at + 1;
  }
  return code.length;
}
