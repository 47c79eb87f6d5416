import { languageOf } from '../../code/index.js';
import type { RunnerName } from '../../ecosystems/index.js';
import { escapeRegExp } from '../tasks/prompt-leaks.js';

export interface TestDefinition {
  file: string;
  /** With the comments and decorators above it. */
  text: string;
}

/** Where a test is written, among the texts of some files. */
export function findDefinition(
  id: string,
  runner: RunnerName,
  texts: ReadonlyMap<string, string>,
): TestDefinition | undefined {
  const [owner = '', ...rest] = id.replace(runner === 'pytest' ? /\[.*$/s : /$/, '').split('::');
  const inFile = runner !== 'go' && rest.length > 0 && languageOf(owner) !== undefined;
  for (const [file, text] of texts) {
    if (inFile ? file !== owner : languageOf(file) === undefined) continue;
    const lines = text.split('\n');
    let line = -1;
    for (const heading of headings(runner, owner, rest)) {
      const after = line;
      line = lines.findIndex((candidate, index) => index > after && heading.test(candidate));
      if (line < 0) break;
    }
    if (line >= 0) return { file, text: blockAt(lines, line) };
  }
  return undefined;
}

/** Patterns for the lines that lead to a test, outermost first. */
function headings(runner: RunnerName, owner: string, rest: string[]): RegExp[] {
  if (runner === 'pytest')
    return rest.map((name) => new RegExp(`^\\s*(class|(async )?def) ${escapeRegExp(name)}\\b`));
  if (runner === 'go') return [new RegExp(`^func ${escapeRegExp(rest[0]?.split('/')[0] ?? '')}\\(`)];
  const name = (rest.at(-1) ?? owner).split(' > ').at(-1) ?? '';
  return [new RegExp(`\\(\\s*["'\`]${escapeRegExp(name).replace(/['"]/g, '\\\\?$&')}["'\`]`)];
}

function blockAt(lines: string[], heading: number): string {
  const indentOf = (line: string): number => line.search(/\S/);
  const depth = indentOf(lines[heading] ?? '');
  let start = heading;
  while (
    lines[start - 1]?.trim() &&
    indentOf(lines[start - 1] ?? '') >= depth &&
    !/^\s*\}/.test(lines[start - 1] ?? '')
  )
    start--;
  const next = lines.findIndex(
    (line, index) =>
      index > heading && line.trim() !== '' && indentOf(line) <= depth && !/^\s*[)\]}]/.test(line),
  );
  return lines
    .slice(start, next < 0 ? undefined : next)
    .join('\n')
    .trimEnd();
}
