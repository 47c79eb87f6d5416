import { open } from 'node:fs/promises';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { errorCode, errorMessage, InputError } from '../errors/index.js';

const MAX_TEXT_BYTES = 256 * 2 ** 20;

const CAUSES: Record<string, string> = {
  ENOENT: 'no such file',
  EISDIR: 'this is a folder, not a file',
  EACCES: 'permission denied',
};

/** UTF-8, or what the byte-order mark says. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes, 'utf-8');
}

/** Reads a text file that the user named. */
export async function readText(path: string, maxBytes: number = MAX_TEXT_BYTES): Promise<string> {
  try {
    const file = await open(path);
    try {
      const { size } = await file.stat();
      if (size > maxBytes) throw new Error(`its ${size} bytes are past the limit of ${maxBytes}`);
      return decodeText(await file.readFile());
    } finally {
      await file.close();
    }
  } catch (cause) {
    throw new InputError(`${path}: ${CAUSES[errorCode(cause) ?? ''] ?? errorMessage(cause)}`, { cause });
  }
}
