import { TreeRefusal } from './working-tree.js';

/** Each line with its own ending. */
export function splitLines(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/**
 * Replaces lines `start` to `end`, which count from 1 and include both ends. With `end` one less than
 * `start` it inserts. Every other byte stays, and the new lines end as the file's do.
 */
export function replaceLines(file: Buffer, start: number, end: number, content: string): Buffer {
  // One character a byte, so that text in any encoding survives.
  const lines = splitLines(file.toString('latin1'));
  if (start < 1 || start > lines.length + 1 || end < start - 1) throw noSuchRange(start, end, lines);
  const ending = lines[0]?.endsWith('\r\n') ? '\r\n' : '\n';
  const ended = (text: string): string => (text === '' || text.endsWith('\n') ? text : text + ending);
  const added = ended(Buffer.from(content).toString('latin1').replace(/\r?\n/g, ending));
  return Buffer.from(ended(lines.slice(0, start - 1).join('')) + added + lines.slice(end).join(''), 'latin1');
}

export function noSuchRange(start: number, end: number, { length }: readonly string[]): TreeRefusal {
  return new TreeRefusal(`Lines ${start} to ${end} are not a range of this file, which has ${length} lines.`);
}
