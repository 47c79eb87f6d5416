import * as ascii from './ascii.js';
import { LETTER_CLASS, LOWER } from './token-hash.js';
import { PATTERN } from './vocabulary.js';

const SHORT_LITERALS = new Map<string, number>([
  ['..', PATTERN['parent-folder']],
  ['../', PATTERN['parent-folder']],
  ['/..', PATTERN['parent-folder']],
  ['/../', PATTERN['parent-folder']],
  ['--', PATTERN['end-of-options']],
  ['\\r\\n', PATTERN['line-break']],
  ['\\r', PATTERN['line-break']],
  ['__proto__', PATTERN['proto-key']],
  ['constructor', PATTERN['proto-key']],
]);
const FIRST_BYTES = new Set([...SHORT_LITERALS.keys()].map((text) => text.charCodeAt(0)));
const LONGEST = Math.max(...[...SHORT_LITERALS.keys()].map((text) => text.length));

/** The pattern that a string or regex literal shows, or 0. The offsets include its delimiters. */
export function literalPattern(bytes: Buffer, start: number, end: number, hasQueryWord: boolean): number {
  if (end - start - 2 <= LONGEST && FIRST_BYTES.has(bytes[start + 1] as number)) {
    const known = SHORT_LITERALS.get(bytes.toString('latin1', start + 1, end - 1));
    if (known) return known;
  }
  let hasTag = false;
  let hasHole = false;
  let hasRepeat = false;
  for (let at = start + 1; at < end - 1; at++) {
    const byte = bytes[at] as number;
    if (LETTER_CLASS[byte] !== 0) continue;
    const next = bytes[at + 1] as number;
    if (byte === ascii.LESS) hasTag ||= next === ascii.SLASH || LETTER_CLASS[next] === LOWER;
    else if (byte === ascii.PERCENT) hasHole ||= LETTER_CLASS[next] === LOWER;
    else if (byte === ascii.OPEN_BRACE) hasHole = true;
    else if (byte === ascii.DOLLAR) hasHole ||= LETTER_CLASS[next] === LOWER;
    else if (byte === ascii.STAR || byte === ascii.PLUS) hasRepeat ||= repeatsClass(bytes, at);
  }
  if (hasRepeat) return regexPattern(bytes, start + 1, end - 1);
  if (!hasHole && !isJoined(bytes, end)) return 0;
  if (hasTag) return PATTERN['built-markup'];
  return hasQueryWord ? PATTERN['built-query'] : 0;
}

function isJoined(bytes: Buffer, end: number): boolean {
  const spaced = bytes[end] === ascii.SPACE;
  const next = bytes[spaced ? end + 1 : end];
  return next === ascii.PLUS || (next === ascii.DOT && (spaced || bytes[end + 1] === ascii.DOLLAR));
}

function repeatsClass(bytes: Buffer, at: number): boolean {
  const before = bytes[at - 1];
  return (
    before === ascii.CLOSE_BRACKET ||
    before === ascii.CLOSE_PAREN ||
    before === ascii.DOT ||
    bytes[at - 2] === ascii.BACKSLASH
  );
}

/** A repeat inside a repeated group can take exponential time; several, or an unanchored one, polynomial. */
function regexPattern(bytes: Buffer, start: number, end: number): number {
  const repeatsAtOpening: number[] = [];
  let repeats = 0;
  let inClass = false;
  for (let at = start; at < end; at++) {
    const byte = bytes[at];
    if (byte === ascii.BACKSLASH) at += bytes[at + 1] === ascii.BACKSLASH ? 2 : 1;
    else if (inClass) inClass = byte !== ascii.CLOSE_BRACKET;
    else if (byte === ascii.OPEN_BRACKET) inClass = true;
    else if (byte === ascii.STAR || byte === ascii.PLUS) repeats++;
    else if (byte === ascii.OPEN_PAREN) repeatsAtOpening.push(repeats);
    else if (byte === ascii.CLOSE_PAREN) {
      const holdsRepeat = repeats > (repeatsAtOpening.pop() ?? repeats);
      const next = bytes[at + 1];
      if (holdsRepeat && (next === ascii.STAR || next === ascii.PLUS)) return PATTERN['nested-regex'];
    }
  }
  const searchesForEnd = bytes[start] !== ascii.CARET && bytes[end - 1] === ascii.DOLLAR;
  return repeats > 1 || (repeats === 1 && searchesForEnd) ? PATTERN['backtracking-regex'] : 0;
}

/** The pattern that a number shows when it is an octal file mode, or 0. */
export function modePattern(bytes: Buffer, start: number, end: number): number {
  if (bytes[start] !== ascii.ZERO || end - start < 4 || end - start > 5) return 0;
  const others = /^0o?[4-7][0-7]([0-7])$/.exec(bytes.toString('latin1', start, end))?.[1];
  if (others === undefined) return 0;
  return others === '0' ? PATTERN['private-mode'] : PATTERN['open-mode'];
}
