import * as ascii from './ascii.js';
import type { Dialect } from './vocabulary.js';

// A function named `…End` gives the offset just past a comment or literal, or `start` if none begins there.

const BEFORE_REGEX = new Set(Buffer.from('(,=:[!&|?{;~\n'));

function past(bytes: Buffer, closer: string, from: number): number {
  const found = bytes.indexOf(closer, from, 'latin1');
  return found < 0 ? bytes.length : found + closer.length;
}

export function commentEnd(bytes: Buffer, start: number, dialect: Dialect): number {
  const next = bytes[start + 1];
  const hashComments = dialect === 'python' || dialect === 'ruby';
  const toLineEnd =
    bytes[start] === ascii.HASH
      ? hashComments || (dialect === 'php' && next !== ascii.OPEN_BRACKET)
      : !hashComments && next === ascii.SLASH;
  if (toLineEnd) {
    let end = start;
    while (end < bytes.length && bytes[end] !== ascii.NEWLINE) end++;
    return end;
  }
  const block = bytes[start] === ascii.SLASH && next === ascii.STAR && !hashComments;
  return block ? past(bytes, '*/', start + 2) : start;
}

export function isTripleQuote(bytes: Buffer, start: number): boolean {
  return bytes[start + 1] === bytes[start] && bytes[start + 2] === bytes[start];
}

export function stringEnd(bytes: Buffer, start: number, dialect: Dialect): number {
  const quote = bytes[start] as number;
  if ((dialect === 'python' || dialect === 'java') && isTripleQuote(bytes, start)) {
    return past(bytes, String.fromCharCode(quote).repeat(3), start + 3);
  }
  const isLifetime =
    dialect === 'rust' &&
    quote === ascii.APOSTROPHE &&
    bytes[start + 1] !== ascii.BACKSLASH &&
    bytes[start + 2] !== quote;
  if (isLifetime) return start;
  const spansLines = quote === ascii.BACKTICK && (dialect === 'go' || dialect === 'javascript');
  const escapes = !(spansLines && dialect === 'go');
  for (let at = start + 1; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === quote) return at + 1;
    // A stray quote, as in markup or a here-document, must not swallow the code after it.
    if ((byte === ascii.NEWLINE || byte === ascii.RETURN) && !spansLines) return at;
    if (byte === ascii.BACKSLASH && escapes) at += bytes[at + 1] === ascii.RETURN ? 2 : 1;
  }
  return bytes.length;
}

/** `previous` is the last byte of code before the slash, which tells a literal from a division. */
export function opensRegex(bytes: Buffer, start: number, dialect: Dialect, previous: number): boolean {
  if (dialect !== 'javascript' && dialect !== 'ruby') return false;
  return BEFORE_REGEX.has(previous) || bytes.toString('latin1', Math.max(0, start - 7), start) === 'return ';
}

export function regexEnd(bytes: Buffer, start: number): number {
  let inClass = false;
  for (let at = start + 1; at < bytes.length && bytes[at] !== ascii.NEWLINE; at++) {
    const byte = bytes[at];
    if (byte === ascii.BACKSLASH) at++;
    else if (byte === ascii.OPEN_BRACKET) inClass = true;
    else if (byte === ascii.CLOSE_BRACKET) inClass = false;
    else if (byte === ascii.SLASH && !inClass) return at + 1;
  }
  return start;
}
