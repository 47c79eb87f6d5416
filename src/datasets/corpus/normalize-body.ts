import { hash } from 'node:crypto';

const TAB = 9;
const LF = 10;
const CR = 13;
const SPACE = 32;
const QUOTE = 34;
const APOSTROPHE = 39;
const STAR = 42;
const SLASH = 47;
const BACKSLASH = 92;

const IS_SPACE = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(byte === SPACE || (byte >= TAB && byte <= CR)),
);
const AS_SPACE = IS_SPACE.map((isSpace, byte) => (isSpace ? SPACE : byte));

let scratch = Buffer.alloc(2 ** 16);

/** The body without its C comments, with white space collapsed to one space and the ends trimmed. */
export function normalizeBody(body: string): string {
  return normalized(Buffer.from(body)).toString();
}

/** VulValidate's `shared_norm_sha1`: the SHA-1 of the normalized body. Absent if nothing is left of it. */
export function normalSha1(body: string | Uint8Array): string | undefined {
  const normal = normalized(typeof body === 'string' ? Buffer.from(body) : body);
  return normal.length > 0 ? hash('sha1', normal) : undefined;
}

/** One pass and no allocation, since every body comes through here. The next call overwrites the result. */
function normalized(bytes: Uint8Array): Buffer {
  if (scratch.length < bytes.length) scratch = Buffer.alloc(2 * bytes.length);
  const result = scratch;
  let length = 0;
  let afterSpace = 1;
  let literalEnd = -1;
  for (let at = 0; at < bytes.length; at++) {
    const byte = AS_SPACE[bytes[at] as number] as number;
    if ((byte === SLASH || byte === QUOTE || byte === APOSTROPHE) && at > literalEnd) {
      if (byte !== SLASH) literalEnd = closingQuote(bytes, at);
      else if (bytes[at + 1] === SLASH || bytes[at + 1] === STAR) {
        at = commentEnd(bytes, at);
        continue;
      }
    }
    // A second space is overwritten by the next byte. A branch here would be mispredicted at every word.
    const isSpace = IS_SPACE[byte] as number;
    result[length] = byte;
    length += 1 - (isSpace & afterSpace);
    afterSpace = isSpace;
  }
  return result.subarray(0, Math.max(0, length - afterSpace));
}

/** -1 for a quote that its line does not close, as in `#error don't`. */
function closingQuote(bytes: Uint8Array, start: number): number {
  for (let at = start + 1; at < bytes.length && bytes[at] !== LF; at++) {
    if (bytes[at] === bytes[start]) return at;
    if (bytes[at] === BACKSLASH) at += bytes[at + 1] === CR ? 2 : 1;
  }
  return -1;
}

/** The comment's last byte. A body that was cut inside a comment ends with it. */
function commentEnd(bytes: Uint8Array, start: number): number {
  let at = start + 2;
  if (bytes[start + 1] === SLASH) {
    while (at < bytes.length && bytes[at] !== LF) at++;
    return at - 1;
  }
  while (at < bytes.length && !(bytes[at] === STAR && bytes[at + 1] === SLASH)) at++;
  return at + 1;
}
