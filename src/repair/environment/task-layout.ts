import { basename } from 'node:path';
import escapeRegExp from 'escape-string-regexp';
import { ECOSYSTEMS, type ProjectFiles, TASK_ROOT, type TaskLayout } from '../../ecosystems/index.js';
import { isRegularFile, textAt } from '../patches/changes.js';

/** A task may mix ecosystems, so each gets the layouts of all. */
export const LAYOUTS: readonly TaskLayout[] = ECOSYSTEMS.flatMap(({ layout }) => layout ?? []);

export const TOOL_HOMES: Record<string, string> = Object.assign({}, ...LAYOUTS.map(({ homes }) => homes));

export const TEST_VARIABLES: Record<string, string> = Object.assign(
  { ...TOOL_HOMES },
  ...LAYOUTS.map(({ testVariables }) => testVariables),
);

export const TEST_PATH = LAYOUTS.flatMap(({ path = [] }) => path)
  .map((folder) => `${TASK_ROOT}/${folder}`)
  .join(':');

const PACKAGE_FOLDERS = LAYOUTS.flatMap(({ packageFolders }) => packageFolders.map(escapeRegExp));
const INSTALLED = new RegExp(`(^|/)(${PACKAGE_FOLDERS.join('|')})(/|$)`);

/** Whether a path is a folder of installed packages, or lies in one. */
export function isInstalled(path: string): boolean {
  return INSTALLED.test(path);
}

/** Whether a folder's files are what set-up installed, and not the project's. */
export function isEnvironment(folder: string): boolean {
  return (
    isInstalled(folder) ||
    LAYOUTS.some(({ environmentFolders }) => environmentFolders?.includes(basename(folder)))
  );
}

/** Some files of a tree that set-up wrote. No link is followed. */
export function filesAt(root: string, paths: string[]): ProjectFiles {
  return { paths, read: async (path) => ((await isRegularFile(root, path)) ? textAt(root, path) : '') };
}
