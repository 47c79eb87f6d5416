import { realpathSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join, resolve, sep } from 'node:path';
import { InputError } from '../errors/index.js';
import type { Folder } from './folder.js';

/** A run may come from someone else, so no path or link in it may bring another file into its report. */
export async function refuseOutside(folder: Folder, path: string): Promise<void> {
  const target = realPathOf(path);
  if (!target.startsWith(folder.dir + sep))
    throw new InputError(`A file of this page lies outside ${folder.name}, so the page is not shown.`);
}

/** Synchronous, which for many small files is several times as fast. */
function realPathOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return resolve(path);
  }
}

/** Applies `refuseOutside` to a folder and to every link in it. */
export async function refuseLinksOutside(folder: Folder, dir: string): Promise<void> {
  await refuseOutside(folder, dir);
  for (const entry of await readdir(dir, { withFileTypes: true }).catch(() => [])) {
    const path = join(dir, entry.name);
    if (entry.isSymbolicLink()) await refuseOutside(folder, path);
    else if (entry.isDirectory()) await refuseLinksOutside(folder, path);
  }
}
