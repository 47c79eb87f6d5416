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

/** A blob is compressed and stored in parts. It is named by their keys, each of which ends in a SHA-256. */
export const blobKeysSchema = z.array(z.string().regex(/^(inputs\/|results\/[\w-]+-)[0-9a-f]{64}$/));
export type BlobKeys = z.infer<typeof blobKeysSchema>;

export type Chunks = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

/** Sends files and folders of any size through a store, under `prefix`, and checks them on receipt. */
export class BlobStore {
  constructor(
    private readonly store: Store,
    private readonly prefix: string = 'inputs/',
  ) {}

  async send(content: Chunks): Promise<BlobKeys> {
    const keys: BlobKeys = [];
    await pipeline(content, createGzip({ level: 1 }), async (compressed: AsyncIterable<Buffer>) => {
      for await (const part of inParts(compressed)) {
        const key = this.prefix + sha256(part);
        // Inputs stay in the store from one run to the next.
        if (this.prefix !== 'inputs/' || !(await this.store.has(key))) await this.store.put(key, part);
        keys.push(key);
      }
    });
    return keys;
  }

  /** With `follow`, a symlink travels as what it points to. */
  async sendFolder(dir: string, { follow = false }: { follow?: boolean } = {}): Promise<BlobKeys> {
    const entries = (await readdir(dir)).sort().map((name) => `./${name}`);
    return entries.length === 0 ? [] : this.send(create({ cwd: dir, follow, strict: true }, entries));
  }

  async receive(keys: BlobKeys): Promise<Buffer> {
    return pipeline(this.parts(keys), createGunzip(), upTo(MAX_BUFFER_BYTES), buffer);
  }

  async receiveFile(keys: BlobKeys, path: string): Promise<void> {
    await pipeline(this.parts(keys), createGunzip(), upTo(MAX_UNPACKED_BYTES), createWriteStream(path));
  }

  /** Refuses an entry or link that leads out of `dir`. */
  async receiveFolder(keys: BlobKeys, dir: string): Promise<void> {
    if (keys.length === 0) return;
    await withTempDir(async (temp) => {
      const file = join(temp, 'folder.tar');
      await this.receiveFile(keys, file);
      extract({ file, cwd: dir, strict: true, sync: true, preserveOwner: false });
    });
  }

  private async *parts(keys: BlobKeys): AsyncGenerator<Buffer> {
    for (const key of keys) {
      const part = await this.store.get(key);
      if (part === undefined)
        throw new Error(`${this.store.name} has lost ${key}, or does not let it be read`);
      if (!key.endsWith(sha256(part))) {
        // Once it is gone, the next run sends it again.
        await this.store.remove(key);
        throw new Error(`${key} in ${this.store.name} does not match its digest, and was removed`);
      }
      yield part;
    }
  }
}

/** Parts are cut at fixed offsets, so that equal content gives equal parts. */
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
      if (bytes > limit) throw new Error(`a blob unpacks past the limit of ${limit / 2 ** 20} MiB`);
      yield chunk;
    }
  };
}
