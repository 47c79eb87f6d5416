/**
 * Replaces the scalar value of a top-level member in the text of a valid JSON object. Parsing and
 * printing it again would round DiverseVul's 128-bit hashes and respell its escapes.
 */
export function replaceMember(object: string, key: string, replace: (old: string) => string): string {
  const scalarAfterKey = /(\s*:\s*)("[^"]*"|[^\s,}]+)/y;
  let depth = 0;
  for (let at = 0; at < object.length; at++) {
    const character = object[at];
    if (character === '{' || character === '[') depth++;
    else if (character === '}' || character === ']') depth--;
    else if (character === '"') {
      const start = at++;
      while (at < object.length && object[at] !== '"') at += object[at] === '\\' ? 2 : 1;
      scalarAfterKey.lastIndex = at + 1;
      const [, colon, old] = (depth === 1 && scalarAfterKey.exec(object)) || [];
      if (old !== undefined && JSON.parse(object.slice(start, at + 1)) === key) {
        return object.slice(0, at + 1) + colon + replace(old) + object.slice(scalarAfterKey.lastIndex);
      }
    }
  }
  throw new Error(`a row has no member "${key}"`);
}
