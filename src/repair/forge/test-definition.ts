import { languageOf } from '../../code/index.js';
import type { TestPlace } from '../../ecosystems/index.js';

/** Where a test is written, among the texts of some files. Its text has the comments and decorators above it. */
export function findDefinition(
  place: TestPlace,
  texts: ReadonlyMap<string, string>,
): { file: string; text: string } | undefined {
  for (const [file, text] of texts) {
    if (place.file ? file !== place.file : languageOf(file) === undefined) continue;
    const lines = text.split('\n');
    let line = -1;
    for (const heading of place.headings) {
      const after = line;
      line = lines.findIndex((candidate, index) => index > after && heading.test(candidate));
      if (line < 0) break;
    }
    if (line >= 0) return { file, text: blockAt(lines, line) };
  }
  return undefined;
}

function blockAt(lines: string[], heading: number): string {
  const indentOf = (line: string): number => line.search(/\S/);
  const depth = indentOf(lines[heading] ?? '');
  const leadsUp = (line = ''): boolean =>
    line.trim() !== '' && indentOf(line) >= depth && !/^\s*\}/.test(line);
  let start = heading;
  while (leadsUp(lines[start - 1])) start--;
  const next = lines.findIndex(
    (line, index) =>
      index > heading && line.trim() !== '' && indentOf(line) <= depth && !/^\s*[)\]}]/.test(line),
  );
  return lines
    .slice(start, next < 0 ? undefined : next)
    .join('\n')
    .trimEnd();
}
