import { mkdir, readdir, readFile, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { removeTree } from '../../host/index.js';
import { isRegularFile, listTree } from '../patches/changes.js';
import { holdsAnswer } from '../tasks/load-task.js';
import { DOCKERFILE } from '../tasks/task-files.js';
import { type BuildSite, REPO, TASK_ROOT } from './environment.js';

/** What the project's own tests run on. */
const AGENT_ENTRIES = [REPO, '.venv', 'venv', 'node_modules', '.go', '.python'];

const PATH_FILE = /site-packages\/([^/]+\.(pth|egg-link)|__editable__[^/]+\.py)$/;

/** Leaves in the tree only what is known to be needed there, so a folder of any other name cannot leak. */
export async function separateTree({ task, tree, extras }: BuildSite): Promise<void> {
  const needed = [...AGENT_ENTRIES, ...task.meta.keep, ...(await editableFolders(tree))];
  await mkdir(extras);
  for (const name of await readdir(tree)) {
    if (name === DOCKERFILE || holdsAnswer(name)) await removeTree(join(tree, name));
    else if (!needed.includes(name)) await rename(join(tree, name), join(extras, name));
  }
}

/** The folders beside `repo/` from which the virtual environment imports. */
async function editableFolders(tree: string): Promise<string[]> {
  const files = await listTree(tree, (folder) =>
    /^\.?venv(\/lib(\/[^/]+(\/site-packages)?)?)?$/.test(folder),
  );
  const folders: string[] = [];
  for (const path of files.filter((file) => PATH_FILE.test(file))) {
    if (!(await isRegularFile(tree, path))) continue;
    const text = await readFile(join(tree, path), 'utf8');
    for (const [, name = ''] of text.matchAll(new RegExp(`${TASK_ROOT}/([^/\\s'"]+)`, 'g')))
      folders.push(name);
  }
  return folders;
}
