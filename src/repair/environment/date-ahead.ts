import { lutimes } from 'node:fs/promises';
import { join } from 'node:path';
import { kindAt, listTree } from '../patches/changes.js';
import { LAYOUTS } from './task-layout.js';

const FAR_AHEAD = new Date('2100-01-01T00:00:00Z');

/** An overlay copies a whole file when only its date changes, so a cache that dates what it uses must never look old. */
export async function dateCachesAhead(tree: string): Promise<void> {
  for (const folder of LAYOUTS.flatMap(({ datedCache }) => datedCache ?? [])) {
    if ((await kindAt(tree, folder)) !== 'folder') continue;
    const paths = await listTree(join(tree, folder));
    await Promise.all(paths.map((path) => lutimes(join(tree, folder, path), FAR_AHEAD, FAR_AHEAD)));
  }
}
