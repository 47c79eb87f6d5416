import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { SourceOptions } from '../../cases/index.js';
import { InputError } from '../../errors/index.js';
import type { Changes } from '../patches/changes.js';
import { changesFromPatch } from '../patches/git-patch.js';
import { FIX_FILE, META_FILE } from '../tasks/task-files.js';
import type { BuildSite } from './environment.js';
import { allChanges, commitsOf, openRepairFix } from './revisions.js';

/** The task's `fix.patch`, or else the one that the build derived. Nothing when there is neither. */
export async function fixAtHand({ task, repo, fixPatch }: BuildSite): Promise<Changes | undefined> {
  const path = [join(task.dir, FIX_FILE), fixPatch].find(existsSync);
  return path === undefined ? undefined : changesFromPatch(repo, await readFile(path), path);
}

/** For the oracle and for validation, which alone may need the repository again. */
export async function maintainerFix(site: BuildSite, options: SourceOptions): Promise<Changes> {
  const { task } = site;
  const fix = await fixAtHand(site);
  if (fix?.size === 0) throw new InputError(`${join(task.dir, FIX_FILE)}: the fix changes nothing`);
  if (fix) return fix;
  const sources = commitsOf(task);
  const missing = `${join(task.dir, FIX_FILE)}: no such file, and ${META_FILE}`;
  if (!sources) throw new InputError(`${missing} has no repo.url and repo.fixed_sha to derive it from`);
  const where = `${missing} does not lead to the fix`;
  return allChanges(await openRepairFix(sources, { baseDir: task.dir, where }, options));
}
