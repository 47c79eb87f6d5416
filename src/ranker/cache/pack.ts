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

/** The summaries of a pack that are `wanted`; nothing if the pack is damaged. */
export async function readPack(path: string, wanted: ReadonlySet<string>): Promise<Summaries | undefined> {
  const file = await open(path);
  try {
    const { size } = await file.stat();
    const indexLength = size < WORD ? -1 : new Int32Array((await readAt(file, 0, WORD)).buffer)[0];
    if (indexLength === undefined || indexLength < 0 || indexLength > size) return undefined;
    const places: [key: string, start: number, words: number][] = [];
    let start = WORD + indexLength;
    for (const line of (await readAt(file, WORD, indexLength)).toString('latin1').trimEnd().split('\n')) {
      const space = line.indexOf(' ');
      const key = line.slice(0, space);
      const words = Number(line.slice(space + 1));
      if (wanted.has(key)) places.push([key, start, words]);
      start += words * WORD;
    }
    if (start !== size) return undefined;
    if (places.length === 0) return new Map();
    const bytes = await readAt(file, 0, size);
    if (!path.endsWith(`${digestOf(bytes)}.pack`)) return undefined;
    return new Map(places.map(([key, at, words]) => [key, new Int32Array(bytes.buffer, at, words)]));
  } finally {
    await file.close();
  }
}
