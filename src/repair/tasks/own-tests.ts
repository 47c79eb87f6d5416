import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { type Changes, type FileEntry, listTree, NO_CHANGES } from '../patches/changes.js';
import type { RepairTask } from './load-task.js';

/** What this folder of a task holds is laid over `repo/` when the tests of `security_tests` run. */
export const OWN_TESTS_FOLDER = 'test_security_files';

export async function ownTestFiles({ dir, entries }: RepairTask): Promise<Changes> {
  if (!entries.includes(OWN_TESTS_FOLDER)) return NO_CHANGES;
  const root = join(dir, OWN_TESTS_FOLDER);
  const files = new Map<string, FileEntry>();
  for (const path of await listTree(root)) {
    const where = join(root, path);
    const mode = (await stat(where)).mode & 0o100 ? 'executable' : 'file';
    files.set(path, { mode, content: await readFile(where) });
  }
  return files;
}
