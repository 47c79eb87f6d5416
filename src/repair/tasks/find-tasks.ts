import { existsSync } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { InputError } from '../../errors/index.js';
import { packagePath } from '../../host/index.js';
import { DRAFT_ENDING, META_FILE, SETUP_SCRIPT } from './task-files.js';

/** The tasks that ship with the package. */
export function starterTasksDir(): string {
  return packagePath('tasks');
}

/** The task folders under `tasksDir`, which may itself be one; with `ids`, only those. None is read yet. */
export async function findTasks(tasksDir: string, ids: readonly string[] = []): Promise<string[]> {
  const root = resolve(tasksDir);
  if (!(await isFolder(root))) throw new InputError(`${tasksDir}: no such folder of tasks`);
  const isTask = [META_FILE, SETUP_SCRIPT].every((name) => existsSync(join(root, name)));
  const found = isTask ? [root] : await subfolders(root);
  if (found.length === 0) throw new InputError(`${tasksDir}: holds no task folders`);

  const wanted = (dir: string, id: string): boolean =>
    basename(dir).toLowerCase() === basename(id).toLowerCase();
  const unknown = ids.filter((id) => !found.some((dir) => wanted(dir, id)));
  if (unknown.length > 0) {
    const known = found.slice(0, 30).map((dir) => basename(dir));
    throw new InputError(`${tasksDir} has no task ${unknown.join(', ')}. It has ${known.join(', ')}.`);
  }
  return ids.length === 0 ? found : found.filter((dir) => ids.some((id) => wanted(dir, id)));
}

async function subfolders(root: string): Promise<string[]> {
  const folders: string[] = [];
  for (const name of (await readdir(root)).sort()) {
    if (
      !/^(\.|__|node_modules$)/.test(name) &&
      !name.endsWith(DRAFT_ENDING) &&
      (await isFolder(join(root, name)))
    )
      folders.push(join(root, name));
  }
  return folders;
}

async function isFolder(path: string): Promise<boolean> {
  return (await stat(path).catch(() => undefined))?.isDirectory() ?? false;
}
