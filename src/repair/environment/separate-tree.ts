import { mkdir, readdir, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { removeTree } from '../../host/index.js';
import { listTree } from '../patches/changes.js';
import { holdsAnswer } from '../tasks/load-task.js';
import { DOCKERFILE } from '../tasks/task-files.js';
import { type BuildSite, REPO } from './environment.js';
import { filesAt, LAYOUTS } from './task-layout.js';

/** Deep enough for the files at the top of `.venv/lib/python3.11/site-packages`. */
const LINK_DEPTH = 4;

/** Leaves in the tree only what is known to be needed there, so a folder of any other name cannot leak. */
export async function separateTree({ task, tree, extras }: BuildSite): Promise<void> {
  const needed = [REPO, ...task.meta.keep];
  for (const { kept, linkedFolders } of LAYOUTS) {
    needed.push(...kept);
    if (!linkedFolders) continue;
    const paths = await listTree(tree, (folder) => {
      const [top = '', ...rest] = folder.split('/');
      return kept.includes(top) && rest.length < LINK_DEPTH;
    });
    needed.push(...(await linkedFolders(filesAt(tree, paths))));
  }
  await mkdir(extras);
  for (const name of await readdir(tree)) {
    if (name === DOCKERFILE || holdsAnswer(name)) await removeTree(join(tree, name));
    else if (!needed.includes(name)) await rename(join(tree, name), join(extras, name));
  }
}
