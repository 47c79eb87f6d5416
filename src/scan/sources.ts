import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type RoleOf, rolesAmong } from '../code/index.js';
import { decodeText, memoizer } from '../host/index.js';
import { strikeSecrets } from './strike-secrets.js';
import type { WorkingTree } from './working-tree.js';

const TEXTS_KEPT = 200;

/** The texts of a scanned tree. Many findings lie in the same few files, so each is read once. */
export interface Sources {
  /** The paths of the project's own source, without its tests, examples, dependencies and built files. */
  own: string[];
  roleOf: RoleOf;
  text(path: string): Promise<string>;
  lines(path: string): Promise<string[]>;
  /** With secrets struck, for excerpts, which go into logs and to code-scanning services. */
  shownLines(path: string): Promise<string[]>;
}

export function openSources({ dir, files }: WorkingTree): Sources {
  const roleOf = rolesAmong(files);
  const texts = memoizer<string>({ max: TEXTS_KEPT });
  const struck = memoizer<string[]>({ max: TEXTS_KEPT });
  const text = (path: string): Promise<string> =>
    texts(path, async () => decodeText(await readFile(join(dir, path))));
  return {
    own: files.map(({ path }) => path).filter((path) => roleOf(path) === 'source'),
    roleOf,
    text,
    lines: async (path) => linesOf(await text(path)),
    shownLines: (path) =>
      struck(path, async () => linesOf((await strikeSecrets(path, await text(path))).text)),
  };
}

const linesOf = (text: string): string[] => text.split(/\r?\n/);
