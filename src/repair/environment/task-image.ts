import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { errorMessage, InputError } from '../../errors/index.js';
import { packagePath, withTempDir } from '../../host/index.js';
import type { SandboxBackend } from '../../sandbox/index.js';
import { holdsAnswer, type RepairTask } from '../tasks/load-task.js';
import { copyTaskEntries, DOCKERFILE, readScript } from '../tasks/task-files.js';
import { isRepository } from './repository-access.js';

export const UPSTREAM_BASE = /(?<![\w/.-])cve-bench\/base(:[\w.-]+)?/g;
const BASE_TAG = 'localhost/vulntrial-repair-base:1';

export async function buildTaskImage(
  task: RepairTask,
  buildImage: NonNullable<SandboxBackend['buildImage']>,
  { baseImage, signal }: { baseImage?: string; signal?: AbortSignal },
): Promise<string> {
  const original = join(task.dir, DOCKERFILE);
  const text = await readScript(original);
  if (baseImage === undefined && text.search(UPSTREAM_BASE) >= 0) {
    const context = packagePath('assets/repair');
    await buildImage({ dockerfile: join(context, 'Containerfile'), context, tag: BASE_TAG, signal });
  }
  return withTempDir(async (dir) => {
    const [context, dockerfile] = [join(dir, 'context'), join(dir, DOCKERFILE)];
    const tag = `localhost/vulntrial-task:${task.setupDigest.slice(0, 12)}`;
    await writeImageContext(task, context);
    await writeFile(dockerfile, text.replace(UPSTREAM_BASE, baseImage ?? BASE_TAG));
    await buildImage({ dockerfile, context, tag, buildArgs: imageArguments(task), signal }).catch((cause) => {
      throw new InputError(errorMessage(cause).replaceAll(dockerfile, original), { cause });
    });
    return tag;
  });
}

export function imageArguments({ id }: RepairTask): Record<string, string> {
  return { TASK_ID: id, CVE_ID: id, TASK_DIR: `tasks/${id}` };
}

/**
 * CVE-Bench's Dockerfiles copy the task's folder and run `setup.sh`, which would leave the answers
 * in the image. Here those files are empty, and set-up runs afterwards in a sandbox of the image.
 */
export async function writeImageContext(task: RepairTask, context: string): Promise<void> {
  const open = task.entries.filter((name) => !holdsAnswer(name) && !isRepository(join(task.dir, name)));
  // A Dockerfile may count from the task's folder, or from the root of CVE-Bench's checkout.
  for (const folder of [context, join(context, 'tasks', task.id)]) {
    await copyTaskEntries(task.dir, open, folder);
    for (const name of task.entries.filter(holdsAnswer)) {
      await writeFile(join(folder, name), name.endsWith('.sh') ? '#!/bin/sh\n' : '', { mode: 0o755 });
    }
  }
}
