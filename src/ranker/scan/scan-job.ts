import { createHash } from 'node:crypto';
import { closeSync, openSync, readSync } from 'node:fs';
import { encodeSummary } from './file-summary.js';
import { scanFile } from './scan-file.js';
import type { Dialect, Vocabulary } from './vocabulary.js';

/** Only so much of a file is read. Code that people write is far shorter. */
export const MOST_BYTES = 2 * 1024 * 1024;

export interface FileToScan {
  /** The file's bytes, or the path from which to read them. */
  content: Uint8Array | string;
  dialect: Dialect;
}

export interface JobResults {
  /** A digest of the file's content. */
  identify: string;
  scan: Int32Array<ArrayBuffer>;
}

export interface Job<Type extends keyof JobResults = keyof JobResults> {
  type: Type;
  files: FileToScan[];
}

const buffer = Buffer.allocUnsafeSlow(MOST_BYTES);

/** The bytes last until the next call. */
function readStart(location: string): Buffer {
  const descriptor = openSync(location, 'r');
  try {
    return buffer.subarray(0, readSync(descriptor, buffer, 0, MOST_BYTES, 0));
  } finally {
    closeSync(descriptor);
  }
}

/** Git's own id, so that a working tree and a snapshot share their summaries. */
function blobId(bytes: Buffer): string {
  return createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
}

export function runJob<Type extends keyof JobResults>(
  job: Job<Type>,
  vocabulary: Vocabulary,
): JobResults[Type][] {
  return job.files.map(({ content, dialect }) => {
    const bytes =
      typeof content === 'string'
        ? readStart(content)
        : Buffer.from(content.buffer, content.byteOffset, content.length);
    return job.type === 'identify' ? blobId(bytes) : encodeSummary(scanFile(bytes, dialect, vocabulary));
  }) as JobResults[Type][];
}
