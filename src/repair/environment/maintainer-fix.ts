import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { SourceOptions } from '../../cases/index.js';
import { InputError } from '../../errors/index.js';
import type { Changes } from '../patches/changes.js';
import { changesFromPatch } from '../patches/git-patch.js';
import type { RepairTask } from '../tasks/load-task.js';
import { FIX_FILE, META_FILE } from '../tasks/task-files.js';
import type { EnvironmentPaths } from './environment.js';
import { allChanges, commitsOf, openRepairFix } from './revisions.js';

/** The task's `fix.patch`, or else the one that the build derived. Nothing when there is neither. */
export async function fixAtHand(task: RepairTask, paths: EnvironmentPaths): Promise<Changes | undefined> {
  const path = [join(task.dir, FIX_FILE), paths.fixPatch].find(existsSync);
  return path === undefined ? undefined : changesFromPatch(paths.repo, await readFile(path), path);
}

/** For the oracle and for validation, which alone may need the repository again. */
export async function maintainerFix(
  task: RepairTask,
  paths: EnvironmentPaths,
  options: SourceOptions,
): Promise<Changes> {
  const fix = await fixAtHand(task, paths);
  if (fix?.size === 0) throw new InputError(`${join(task.dir, FIX_FILE)}: the fix changes nothing`);
  if (fix) return fix;
  const sources = commitsOf(task);
  const missing = `${join(task.dir, FIX_FILE)}: no such file, and ${META_FILE}`;
  if (!sources) throw new InputError(`${missing} has no repo.url and repo.fixed_sha to derive it from`);
  const where = `${missing} does not lead to the fix`;
  return allChanges(await openRepairFix(sources, { baseDir: task.dir, where }, options));
}
