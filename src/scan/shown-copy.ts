import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import pLimit from 'p-limit';
import { decodeText } from '../host/index.js';
import type { Tree } from '../locate/locators/locator.js';
import { fileList } from './file-list.js';
import { strikeSecrets } from './strike-secrets.js';

/** With a body: code that only names the header is no secret. */
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----[\s\S]{0,200}?[A-Za-z0-9+/]{40}/;
const MAX_SHOWN_BYTES = 16 * 2 ** 20;

export interface ShownCopy {
  /** What the copy holds. */
  files: Tree['files'];
  /** Files that the copy lacks. */
  withheld: string[];
  /** Files in which secrets were struck, with the lines. */
  struck: { path: string; lines: number[] }[];
}

/**
 * Copies into `target` what the reader may see. Neither gets a file that holds a private key, or one
 * too large to be worth checking. A model gets no secrets. An analyser, which runs on the host and may
 * be looking for secrets, gets no settings that would make it run the project's code.
 */
export async function makeShownCopy(
  { dir, files }: Required<Pick<Tree, 'dir' | 'files'>>,
  target: string,
  reader: 'model' | 'analyser',
): Promise<ShownCopy> {
  const isSettings = fileList('analyser-settings');
  const copies = await pLimit(16).map(files, async ({ path, size }) => {
    if (size > MAX_SHOWN_BYTES || (reader === 'analyser' && isSettings(path))) return { path };
    const bytes = await readFile(join(dir, path));
    // Latin-1 gives each byte back as it was, whatever the file's encoding.
    const wide = getBOMEncoding(bytes)?.startsWith('utf-16');
    const original = wide ? decodeText(bytes) : bytes.toString('latin1');
    if (PRIVATE_KEY.test(original)) return { path };
    const { text, lines } =
      reader === 'model' ? await strikeSecrets(path, original) : { text: original, lines: [] };
    const content = lines.length === 0 ? bytes : Buffer.from(text, wide ? 'utf8' : 'latin1');
    await mkdir(dirname(join(target, path)), { recursive: true });
    await writeFile(join(target, path), content);
    return { path, size: content.length, lines };
  });
  return {
    files: copies.flatMap(({ path, size }) => (size === undefined ? [] : { path, size })),
    withheld: copies.flatMap(({ path, size }) => (size === undefined ? path : [])),
    struck: copies.flatMap(({ path, lines }) => (lines?.length ? { path, lines } : [])),
  };
}
