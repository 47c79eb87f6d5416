import { withoutLineDirectives } from './c-generated.js';
import type { FileDefinition } from './inert-rules.js';

const KEYWORDS = new Set(
  `typedef struct union enum class static extern const volatile void char short int long unsigned signed
  float double bool NULL sizeof new public private protected`.split(/\s+/),
);
const CONTINUED_LINE = /\\\r?\n|(?<=[,=([])\s*\n|\n(?=\s*[\])])/g;

/**
 * One definition a line, so that a change to the last line of a macro or table names its first.
 * `text` has no functions and no comments. No grammar reads it, since macros can stand anywhere.
 */
export function definitionsInC(text: string): FileDefinition[] {
  return withoutLineDirectives(text)
    .replace(CONTINUED_LINE, ' ')
    .replace(/=\s*\{[^;]*;/g, (table) => table.replace(/\s+/g, ' '))
    .split('\n')
    .map((line) => (line.match(/"(?:\\.|[^"\\])*"|\w+|\S/g) ?? []).join(' '))
    .filter(Boolean)
    .map((line) => {
      const macro = /^# (?:define|undef) (\w+)/.exec(line)?.[1];
      return { text: line, names: macro ? [macro] : declaredBy(line), captures: macro !== undefined };
    });
}

function declaredBy(line: string): string[] {
  // An include defines nothing of its own, and a prototype goes with its function.
  if (line.startsWith('#') || /^[^=]*\w \([^*]/.test(line)) return [];
  const listsConstants = /^(typedef )?enum\b|^\w+ = [^;]*,/.test(line);
  const declared = listsConstants ? line : line.replace(/=.*/, '');
  const names = declared.replace(/\[[^\]]*\]/g, '').match(/\b[A-Za-z_]\w*/g) ?? [];
  const isTypeInUse = (name: string, at: number): boolean => name.endsWith('_t') && at < names.length - 1;
  return names.filter((name, at) => !KEYWORDS.has(name) && !isTypeInUse(name, at));
}
