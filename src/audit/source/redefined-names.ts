import { type CodeFunction, lineChanges } from '../../code/index.js';
import { withoutComments } from './body-match.js';

export interface Parsed {
  text: string;
  functions: CodeFunction[];
}

const KEYWORD =
  /^(define|undef|if|ifdef|ifndef|else|endif|typedef|struct|union|enum|class|static|extern|const|let|var|void|char|short|int|long|unsigned|signed|float|double|bool|\w+_t|NULL|None|True|False|sizeof|new|re|compile|module|exports|require)$/;

/** Macros, fields, types and globals whose definition the fix changed outside any function. */
export function redefinedNames(path: string, before: Parsed, after: Parsed): string[] {
  const [old, now] = [definitionsOf(path, before), definitionsOf(path, after)];
  const kept = new Set(now);
  return lineChanges(`${old.join('\n')}\n`, `${now.join('\n')}\n`)
    .flatMap(({ before: { start, count } }) => old.slice(start - 1, start - 1 + count))
    .filter((definition) => !kept.has(definition))
    .flatMap(definedBy);
}

/** A file without its functions and comments. */
export function outsideFunctions(path: string, { text, functions }: Parsed): string {
  let rest = '';
  let from = 0;
  for (const { startOffset, endOffset } of functions) {
    if (startOffset >= from) rest += `${text.slice(from, startOffset)}\n`;
    from = Math.max(from, endOffset);
  }
  return withoutComments(path, rest + text.slice(from));
}

/** One line a definition, so that the change of a macro's or a table's last line names its first. */
function definitionsOf(path: string, file: Parsed): string[] {
  return outsideFunctions(path, file)
    .replace(/\\\r?\n|(?<=[,=([])\s*\n|\n(?=\s*[\])])/g, ' ')
    .replace(/=\s*\{[^;]*;/g, (table) => table.replace(/\s+/g, ' '))
    .split('\n')
    .map((line) => (line.match(/\w+|\S/g) ?? []).join(' '))
    .filter(Boolean);
}

function definedBy(definition: string): string[] {
  const macro = definition.match(/^# define (\w+)/)?.[1];
  if (macro) return [macro];
  // Includes and imports define nothing of their own, and a prototype goes with its function.
  if (/^(#|import\b|from\b)/.test(definition) || /^[^=]*\w \([^*]/.test(definition)) return [];
  const declared = /^(typedef )?enum\b|^\w+ = [^;]*,/.test(definition)
    ? definition
    : definition.replace(/=.*/, '');
  return (declared.replace(/\[[^\]]*\]/g, '').match(/\b[A-Za-z_]\w*/g) ?? []).filter(
    (name) => !KEYWORD.test(name),
  );
}
