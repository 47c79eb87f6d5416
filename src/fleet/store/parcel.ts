import { createWriteStream } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { createGunzip, createGzip } from 'node:zlib';
import { create, extract } from 'tar';
import { z } from 'zod';
import { sha256, withTempDir } from '../../host/index.js';
import type { Store } from './store.js';

/** Small enough to hold in memory and to send again. */
const PART_BYTES = 16 * 2 ** 20;
/** Above the largest snapshot. */
const MAX_UNPACKED_BYTES = 10 * 2 ** 30;
const MAX_BUFFER_BYTES = 500 * 2 ** 20;

/** Compressed bytes in the store: the keys of their parts, each of which ends in its part's SHA-256. */
export const parcelSchema = z.array(z.string().regex(/^(inputs\/|results\/[\w-]+-)[0-9a-f]{64}$/));
export type Parcel = z.infer<typeof parcelSchema>;

export type Chunks = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

/** Parcels in a store. What is sent lies under `prefix`. */
export class Post {
  constructor(
    private readonly store: Store,
    private readonly prefix: string = 'inputs/',
  ) {}

  async send(content: Chunks): Promise<Parcel> {
    const parcel: Parcel = [];
    await pipeline(content, createGzip({ level: 1 }), async (compressed: AsyncIterable<Buffer>) => {
      for await (const part of inParts(compressed)) {
        const key = this.prefix + sha256(part);
        // Inputs stay in the store from one run to the next.
        if (this.prefix !== 'inputs/' || !(await this.store.has(key))) await this.store.put(key, part);
        parcel.push(key);
      }
    });
    return parcel;
  }

  /** With `follow`, a symlink travels as what it points to. */
  async sendFolder(dir: string, { follow = false }: { follow?: boolean } = {}): Promise<Parcel> {
    const entries = (await readdir(dir)).sort().map((name) => `./${name}`);
    return entries.length === 0 ? [] : this.send(create({ cwd: dir, follow, strict: true }, entries));
  }

  async receive(parcel: Parcel): Promise<Buffer> {
    return pipeline(this.parts(parcel), createGunzip(), upTo(MAX_BUFFER_BYTES), buffer);
  }

  async receiveFile(parcel: Parcel, path: string): Promise<void> {
    await pipeline(this.parts(parcel), createGunzip(), upTo(MAX_UNPACKED_BYTES), createWriteStream(path));
  }

  /** Refuses an entry or link that leads out of `dir`. */
  async receiveFolder(parcel: Parcel, dir: string): Promise<void> {
    if (parcel.length === 0) return;
    await withTempDir(async (temp) => {
      const file = join(temp, 'folder.tar');
      await this.receiveFile(parcel, file);
      extract({ file, cwd: dir, strict: true, sync: true, preserveOwner: false });
    });
  }

  async discard(parcel: Parcel): Promise<void> {
    for (const key of parcel) await this.store.remove(key);
  }

  private async *parts(parcel: Parcel): AsyncGenerator<Buffer> {
    for (const key of parcel) {
      const part = await this.store.get(key);
      if (part === undefined) throw new Error(`${this.store.name} has lost ${key}`);
      if (!key.endsWith(sha256(part))) {
        // Once it is gone, the next run sends it again.
        await this.store.remove(key);
        throw new Error(`${key} in ${this.store.name} does not match its digest, and was removed`);
      }
      yield part;
    }
  }
}

/** Cut at fixed offsets, so that equal content gives equal parts. */
async function* inParts(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let held: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of chunks) {
    held.push(chunk);
    bytes += chunk.length;
    while (bytes >= PART_BYTES) {
      const all = Buffer.concat(held);
      yield all.subarray(0, PART_BYTES);
      [held, bytes] = [[all.subarray(PART_BYTES)], bytes - PART_BYTES];
    }
  }
  if (bytes > 0) yield Buffer.concat(held);
}

function upTo(limit: number): (chunks: AsyncIterable<Buffer>) => AsyncGenerator<Buffer> {
  return async function* (chunks) {
    let bytes = 0;
    for await (const chunk of chunks) {
      bytes += chunk.length;
      if (bytes > limit) throw new Error(`a parcel unpacks past the limit of ${limit / 2 ** 20} MiB`);
      yield chunk;
    }
  };
}
