import { withoutCComments } from './c-definitions.js';
import type { CodeFunction, Signature } from './language-module.js';

/** Macros in a signature derail the grammar, so it is read by its brackets. */
export function signatureInC({ name, text }: CodeFunction): Signature | undefined {
  const code = withoutCComments(text);
  const head = code.slice(0, Math.max(0, code.indexOf('{')));
  const named = [...head.matchAll(/([\w$~]+)\s*\(/g)].find(([, word]) => word === name);
  if (!named) return undefined;
  const open = named.index + named[0].length;
  const parameters: string[] = [];
  let depth = 0;
  let from = open;
  for (let at = open; at < head.length; at++) {
    const character = head[at] as string;
    if (depth === 0 && ',)'.includes(character)) {
      parameters.push(head.slice(from, at).trim());
      from = at + 1;
    }
    if (depth === 0 && character === ')') {
      return {
        head: text.slice(0, head.length),
        parameters: parameters.filter((one) => one !== '' && one !== 'void').map(withName),
        rest: head.slice(0, open) + head.slice(at),
      };
    }
    if ('(<['.includes(character)) depth++;
    if (')>]'.includes(character)) depth--;
  }
  return undefined;
}

function withName(text: string): Signature['parameters'][number] {
  const declarator = text.replace(/[=[].*|\b_U_\b/s, '');
  const pointerToFunction = /\(\s*\*\s*(\w+)/.exec(declarator)?.[1];
  return {
    text,
    names: pointerToFunction ? [pointerToFunction] : (declarator.match(/\w+/g) ?? []).slice(-1),
  };
}
