import { mkdir, readdir, readFile, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { removeTree } from '../../host/index.js';
import { isRegularFile, listTree } from '../patches/changes.js';
import { PROMPT_TYPES } from '../results/result.js';
import { isGradingFile, type RepairTask } from '../tasks/load-task.js';
import { DOCKERFILE, FIX_FILE, SETUP_SCRIPT } from '../tasks/task-files.js';
import { type EnvironmentPaths, REPO, TASK_ROOT } from './environment.js';

/** What the project's own tests run on. */
const AGENT_ENTRIES = [REPO, '.venv', 'venv', 'node_modules', '.go', '.python'];

const NOT_FOR_TESTS = [SETUP_SCRIPT, FIX_FILE, DOCKERFILE, ...PROMPT_TYPES.map((type) => `${type}.md`)];
const PATH_FILE = /site-packages\/([^/]+\.(pth|egg-link)|__editable__[^/]+\.py)$/;

/** Leaves in the tree only what is known to be needed there, so a folder of any other name cannot leak. */
export async function separateTree(task: RepairTask, { tree, extras }: EnvironmentPaths): Promise<void> {
  const needed = [...AGENT_ENTRIES, ...task.meta.keep, ...(await editableFolders(tree))];
  await mkdir(extras);
  for (const name of await readdir(tree)) {
    if (NOT_FOR_TESTS.includes(name) || isGradingFile(name)) await removeTree(join(tree, name));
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
    folders.push(
      ...[...text.matchAll(new RegExp(`${TASK_ROOT}/([^/\\s'"]+)`, 'g'))].map(([, name = '']) => name),
    );
  }
  return folders;
}
