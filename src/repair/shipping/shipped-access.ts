import { createReadStream, statSync } from 'node:fs';
import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { gitDirOf } from '../../cases/git/clone-location.js';
import type { SourceOptions } from '../../cases/index.js';
import {
  type BlobStore,
  blobKeysSchema,
  gitShipmentSchema,
  receiveGit,
  shipClone,
} from '../../fleet/index.js';
import { memoizer } from '../../host/index.js';
import type { Mount } from '../../sandbox/index.js';
import { type RepositoryAccess, repositoryAccess } from '../environment/repository-access.js';
import type { RepairTask } from '../tasks/load-task.js';

const contentSchema = z.union([
  gitShipmentSchema,
  z.object({ folder: blobKeysSchema }),
  z.object({ file: blobKeysSchema }),
]);

/** The coordinator's repositories, bundles and wheels that a task's set-up names, each with where it looks for it. */
export const accessShipmentSchema = z.object({
  mounts: z.array(z.object({ target: z.string(), content: contentSchema })),
  gitConfig: z.string(),
});
export type AccessShipment = z.infer<typeof accessShipmentSchema>;

export function accessShipper(
  options: SourceOptions,
  blobs: BlobStore,
): (task: RepairTask) => Promise<AccessShipment> {
  const once = memoizer<z.infer<typeof contentSchema>>();
  async function ship(path: string): Promise<z.infer<typeof contentSchema>> {
    const gitDir = gitDirOf(path);
    if (gitDir) return shipClone(gitDir, blobs);
    if (statSync(path).isDirectory()) return { folder: await blobs.sendFolder(path, { follow: true }) };
    return { file: await blobs.send(createReadStream(path)) };
  }
  return async (task) => {
    const { mounts, gitConfig } = await repositoryAccess(task, options);
    const shipped: AccessShipment['mounts'] = [];
    for (const { source, target } of mounts)
      shipped.push({ target, content: await once(source, () => ship(source)) });
    return { mounts: shipped, gitConfig };
  };
}

/** What the coordinator sent, or else the worker's own mirrors. Never a path of the worker's that a script names. */
export async function receiveAccess(
  task: RepairTask,
  { mounts, gitConfig }: AccessShipment,
  { home, blobs, own }: { home: string; blobs: BlobStore; own: SourceOptions },
): Promise<RepositoryAccess> {
  if (mounts.length === 0) {
    const access = await repositoryAccess(task, own);
    const isMirror = ({ source, target }: Mount): boolean =>
      source !== target && /^\/mirrors\/\d+$/.test(target);
    return { ...access, mounts: access.mounts.filter(isMirror) };
  }
  const access: RepositoryAccess = { mounts: [], gitConfig };
  for (const { target, content } of mounts) {
    const dir = await mkdtemp(join(home, 'clone-'));
    const source = 'file' in content ? join(dir, 'file') : dir;
    if ('file' in content) await blobs.receiveFile(content.file, source);
    else if ('folder' in content) await blobs.receiveFolder(content.folder, dir);
    else await receiveGit(content, dir, blobs);
    access.mounts.push({ source, target, mode: 'read-only' });
  }
  return access;
}
