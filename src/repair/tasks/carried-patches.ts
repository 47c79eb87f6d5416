import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../errors/index.js';
import type { Environment } from '../environment/environment.js';
import type { Changes } from '../patches/changes.js';
import { changesFromPatch } from '../patches/git-patch.js';
import { type PatchKind, patchKind } from './checking-files.js';

export interface CarriedPatch {
  /** The file's name. */
  name: string;
  changes: Changes;
}

/** A task's patches of one kind. An InputError names one that does not apply, or changes nothing. */
export async function carriedPatches({ task, repo }: Environment, kind: PatchKind): Promise<CarriedPatch[]> {
  const patches: CarriedPatch[] = [];
  for (const name of task.entries.filter((entry) => patchKind(entry) === kind)) {
    const path = join(task.dir, name);
    const changes = await changesFromPatch(repo, await readFile(path), path);
    if (changes.size === 0) throw new InputError(`${path}: the patch changes nothing`);
    patches.push({ name, changes });
  }
  return patches;
}
