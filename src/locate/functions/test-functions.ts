import { type CodeFunction, languageOf, type SyntaxNode, withSyntaxTree } from '../../code/index.js';

const TEST_MACRO = String.raw`(\w+::)*(test|bench|rstest|test_case|wasm_bindgen_test)\b`;
/** `cfg(any(test, …))` and `cfg(not(test))` are left out, since such code is also in the product. */
const ONLY_UNDER_TEST = String.raw`cfg\((test|all\(([^()]*,)?test(,.*)?\))\)`;
const RUST_TEST_ATTRIBUTE = new RegExp(String.raw`^#!?\[(${TEST_MACRO}|${ONLY_UNDER_TEST})`);
const JAVA_TEST_ANNOTATION = /^\s*@(Test|ParameterizedTest)\b/m;
const BETWEEN_ATTRIBUTE_AND_ITEM = /^(attribute_item|line_comment|block_comment)$/;

/** Leaves out the tests that stand in a source file, and the code that is compiled only for them. */
export async function withoutTestFunctions(
  path: string,
  text: string,
  functions: CodeFunction[],
): Promise<CodeFunction[]> {
  const language = languageOf(path);
  if (language === 'java') return functions.filter((code) => !JAVA_TEST_ANNOTATION.test(code.text));
  if (language !== 'rust' || !/test|bench/.test(text)) return functions;
  const spans = await withSyntaxTree(path, text, (root) =>
    root
      .descendantsOfType(['attribute_item', 'inner_attribute_item'])
      .filter((attribute) => RUST_TEST_ATTRIBUTE.test(attribute.text.replace(/\s/g, '')))
      .flatMap((attribute) => itemOf(attribute) ?? [])
      .map(({ startIndex, endIndex }) => ({ startIndex, endIndex })),
  );
  return functions.filter(
    ({ startOffset }) => !spans.some((span) => span.startIndex <= startOffset && startOffset < span.endIndex),
  );
}

/** `#![…]` applies to what holds it, and `#[…]` to what follows it. */
function itemOf(attribute: SyntaxNode): SyntaxNode | null {
  if (attribute.type === 'inner_attribute_item') return attribute.parent;
  let item = attribute.nextNamedSibling;
  while (item && BETWEEN_ATTRIBUTE_AND_ITEM.test(item.type)) item = item.nextNamedSibling;
  return item;
}
