// The scanner never makes a string: it compares the hashes of tokens with those of the lexicon's terms.

const PRIME = 0x01000193;
const STEM_LETTERS = 7;
const UNDERSCORE = 95;

export const LOWER = 1;
const UPPER = 2;
export const DIGIT = 3;
const JOINER = 4;

/** For each byte, which part of an identifier it can be; 0 for none. */
export const LETTER_CLASS = Uint8Array.from({ length: 256 }, (_, byte) => {
  if (byte >= 97 && byte <= 122) return LOWER;
  if (byte >= 65 && byte <= 90) return UPPER;
  if (byte >= 48 && byte <= 57) return DIGIT;
  return byte === UNDERSCORE ? JOINER : 0;
});

/** Ignores case and inner underscores, so that `read_file`, `readFile` and `ReadFile` are one name. */
export function nameHash(bytes: Uint8Array, start: number, end: number): number {
  let hash = bytes[start] === UNDERSCORE ? 0x1234567 : 0x7654321;
  for (let at = start; at < end; at++) {
    const byte = bytes[at] as number;
    if (byte !== UNDERSCORE) hash = Math.imul(hash ^ (byte | 32), PRIME);
  }
  return hash;
}

/** Ignores case and common endings. The low byte is clear, to leave room for a count. */
export function wordHash(bytes: Uint8Array, start: number, end: number): number {
  const stop = Math.min(stemEnd(bytes, start, end), start + STEM_LETTERS);
  let hash = 0x2468ace;
  for (let at = start; at < stop; at++) hash = Math.imul(hash ^ ((bytes[at] as number) | 32), PRIME);
  return Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d) << 8 || 256;
}

const letter = (bytes: Uint8Array, at: number): number => (bytes[at] as number) | 32;

/** Drops a plural s, then one of -e, -ed, -er and -ing. */
function stemEnd(bytes: Uint8Array, start: number, wordEnd: number): number {
  let end = wordEnd;
  if (end - start > 3 && letter(bytes, end - 1) === 115 && letter(bytes, end - 2) !== 115) end--;
  if (end - start < 5) return end;
  const last = letter(bytes, end - 1);
  if (last === 101) return end - 1;
  if (end - start < 6) return end;
  const before = letter(bytes, end - 2);
  if (before === 101 && (last === 100 || last === 114)) return end - 2;
  return last === 103 && before === 110 && letter(bytes, end - 3) === 105 ? end - 3 : end;
}

/** Where the word that begins at `start` ends: `parseHTMLTag` holds `parse`, `HTML` and `Tag`. */
export function wordEnd(bytes: Uint8Array, start: number, end: number): number {
  let at = start;
  while (at < end && LETTER_CLASS[bytes[at] as number] === UPPER) at++;
  if (at - start > 1 && at < end && LETTER_CLASS[bytes[at] as number] === LOWER) return at - 1;
  while (at < end && LETTER_CLASS[bytes[at] as number] === LOWER) at++;
  while (at < end && LETTER_CLASS[bytes[at] as number] === DIGIT) at++;
  return at;
}

export const callHash = (name: number): number => Math.imul(name ^ 40, PRIME);
export const bareCallHash = (name: number): number => Math.imul(name ^ 94, PRIME);
export const pairHash = (first: number, second: number): number =>
  (Math.imul(first, 0x9e3779b1) + second) | 0;

export function hashOfName(name: string): number {
  const bytes = Buffer.from(name);
  return nameHash(bytes, 0, bytes.length);
}

/** The hashes of the words in any text, such as a path or the name of a weakness. */
export function hashesOfWords(text: string): number[] {
  const bytes = Buffer.from(text);
  const hashes: number[] = [];
  for (let start = 0; start < bytes.length; ) {
    const end = wordEnd(bytes, start, bytes.length);
    if (end - start > 1) hashes.push(wordHash(bytes, start, end));
    start = Math.max(end, start + 1);
  }
  return hashes;
}
