import { closeSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { gzipSync } from 'node:zlib';

const BUFFERED_CHARACTERS = 2 ** 20;

/** Writes a large file piece by piece. Writing is synchronous, so a scan cannot outrun the disk. */
export class LineWriter {
  readonly #descriptor: number;
  readonly #gzip: boolean;
  #pending = '';

  constructor(path: string, { gzip = false }: { gzip?: boolean } = {}) {
    mkdirSync(dirname(path), { recursive: true });
    this.#descriptor = openSync(path, 'w');
    this.#gzip = gzip;
  }

  write(text: string): void {
    if (this.#pending.length >= BUFFERED_CHARACTERS) this.#flush();
    this.#pending += text;
  }

  writeJson(value: unknown): void {
    this.write(`${JSON.stringify(value)}\n`);
  }

  close(): void {
    this.#flush();
    closeSync(this.#descriptor);
  }

  #flush(): void {
    // Gzip members in a row are one gzip file.
    writeFileSync(this.#descriptor, this.#gzip ? gzipSync(this.#pending) : this.#pending);
    this.#pending = '';
  }
}
