import { prefixedNames } from './languages/c-generated.js';
import type { CodeFunction } from './languages/language-module.js';
import { findFunctions } from './syntax-tree.js';

/**
 * The functions whose own text differs between two versions of a file; one side is absent for a
 * function that was added or removed. A change inside a nested named function counts for it alone.
 */
export async function changedFunctions(
  path: string,
  beforeText: string,
  afterText: string,
): Promise<{ before?: CodeFunction; after?: CodeFunction }[]> {
  const before = withOwnText(await findFunctions(path, beforeText), beforeText);
  const unmatched = new Set(withOwnText(await findFunctions(path, afterText), afterText));
  const take = (matches: (other: OwnText) => boolean): OwnText | undefined => {
    const found = [...unmatched].find(matches);
    if (found) unmatched.delete(found);
    return found;
  };
  // Names repeat (overloads, #ifdef branches), so unchanged functions are paired off first.
  const changed = before
    .filter((old) => !take(({ name, own }) => name === old.name && own === old.own))
    // An overload that kept its parameters has the first claim.
    .map((old) => ({ old, twin: take((now) => now.name === old.name && headOf(now) === headOf(old)) }))
    .map(({ old, twin }) => ({
      before: old.code,
      after: (twin ?? take(({ name }) => name === old.name))?.code,
    }));
  return [...changed, ...[...unmatched].map(({ code }) => ({ after: code }))];
}

interface OwnText {
  code: CodeFunction;
  name: string;
  own: string;
}

/** From a function's name to the end of its parameters. */
function headOf({ code }: OwnText): string | undefined {
  const text = code.text.replace(/\s+/g, '');
  return text
    .slice(Math.max(0, text.indexOf(`${code.name}(`)))
    .split('{')[0]
    ?.replace(/\)[^)]*$/, '');
}

function withOwnText(functions: CodeFunction[], text: string): OwnText[] {
  // One version of a generator writes `calc_lex_init`, and the next writes `yylex_init` and a macro.
  const prefixed = prefixedNames(text);
  return functions.map((code, index) => {
    let own = '';
    let from = code.startOffset;
    for (let next = index + 1; (functions[next]?.startOffset ?? Infinity) < code.endOffset; next++) {
      const nested = functions[next] as CodeFunction;
      if (nested.startOffset < from) continue;
      own += code.text.slice(from - code.startOffset, nested.startOffset - code.startOffset);
      from = nested.endOffset;
    }
    const name = prefixed.get(code.qualifiedName) ?? code.qualifiedName;
    return { code, name, own: own + code.text.slice(from - code.startOffset) };
  });
}
