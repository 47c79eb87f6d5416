import { createHash } from 'node:crypto';
import { type FileHandle, open } from 'node:fs/promises';

// A pack holds many summaries, since a file for each would cost as much as scanning again. Its layout:
// the length of the index; the index, a line `KEY WORDS` for each summary; the summaries, as 32-bit words.
// It is named by the digest of all that, so a damaged pack shows.

const WORD = Int32Array.BYTES_PER_ELEMENT;

export type Summaries = Map<string, Int32Array>;

const digestOf = (bytes: Uint8Array): string => createHash('sha1').update(bytes).digest('hex');

export function encodePack(summaries: Summaries): { name: string; bytes: Buffer } {
  const lines = [...summaries].map(([key, summary]) => `${key} ${summary.length}`).join('\n');
  const index = Buffer.from(lines.padEnd(Math.ceil(lines.length / WORD) * WORD));
  const bytes = Buffer.concat(
    [Int32Array.of(index.length), index, ...summaries.values()].map(
      (part) => new Uint8Array(part.buffer, part.byteOffset, part.byteLength),
    ),
  );
  return { name: `${digestOf(bytes)}.pack`, bytes };
}

async function readAt(file: FileHandle, position: number, length: number): Promise<Buffer> {
  const bytes = Buffer.allocUnsafeSlow(length);
  const { bytesRead } = await file.read(bytes, 0, length, position);
  return bytes.subarray(0, bytesRead);
}

/** Where a summary stands among the words of its pack. */
export type Place = [start: number, end: number];
export type PackIndex = Map<string, Place>;

/** Nothing if the pack is damaged. */
export async function readIndex(path: string): Promise<PackIndex | undefined> {
  const file = await open(path);
  try {
    const { size } = await file.stat();
    const indexLength = size < WORD ? -1 : new Int32Array((await readAt(file, 0, WORD)).buffer)[0];
    if (indexLength === undefined || indexLength < 0 || indexLength > size) return undefined;
    const index: PackIndex = new Map();
    let start = 1 + indexLength / WORD;
    for (const line of (await readAt(file, WORD, indexLength)).toString('latin1').trimEnd().split('\n')) {
      const space = line.indexOf(' ');
      const end = start + Number(line.slice(space + 1));
      index.set(line.slice(0, space), [start, end]);
      start = end;
    }
    return start * WORD === size ? index : undefined;
  } finally {
    await file.close();
  }
}

/** The whole pack; nothing if it is damaged. */
export async function readWords(path: string): Promise<Int32Array | undefined> {
  const file = await open(path);
  try {
    const bytes = await readAt(file, 0, (await file.stat()).size);
    return path.endsWith(`${digestOf(bytes)}.pack`) ? new Int32Array(bytes.buffer) : undefined;
  } finally {
    await file.close();
  }
}
