import { writeFile } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { stringify as stringifyToml } from 'smol-toml';
import { InputError } from '../../errors/index.js';
import { fillTemplate, readAsset, writeAtomic } from '../../host/index.js';
import { eachAtOnce, type ParallelOptions } from '../each-task.js';
import { type EnvironmentOptions, REPO, TASK_ROOT } from '../environment/environment.js';
import { repositoryAccess } from '../environment/repository-access.js';
import {
  maintainerChanges,
  type PreparedTask,
  prepareTask,
  requireSoundTests,
} from '../grading/prepared-task.js';
import { patchFromChanges } from '../patches/git-patch.js';
import type { PromptType } from '../results/result.js';
import { loadTask } from '../tasks/load-task.js';
import { AGENT_USER, writeHarborEnvironment } from './harbor-environment.js';
import { replaceExport } from './replace-export.js';
import { verifierSeconds, writeVerifier } from './write-verifier.js';

const AGENT_SECONDS = 1800;
const BUILD_SECONDS = 3600;

export interface HarborOptions extends EnvironmentOptions, ParallelOptions {
  /** Default: `advisory`. With several, a folder's name ends in its type. */
  promptTypes?: readonly PromptType[];
}

export type HarborExport = { id: string } & ({ dirs: string[]; warnings: string[] } | { error: string });

/** Writes a Harbor task folder for each task and prompt type. The tasks are built first, to learn which tests count. */
export function exportHarbor(
  taskDirs: readonly string[],
  outDir: string,
  options: HarborOptions = {},
): Promise<HarborExport[]> {
  const types = options.promptTypes ?? ['advisory'];
  return eachAtOnce<string, HarborExport>(
    taskDirs,
    options,
    async (taskDir) => {
      const task = await loadTask(taskDir);
      const prepared = await prepareTask(task, options);
      requireSoundTests(prepared);
      const dirs: string[] = [];
      for (const type of types) {
        const dir = resolve(outDir, types.length > 1 ? `${task.id}-${type}` : task.id);
        await writeHarborTask(prepared, type, dir, options);
        dirs.push(dir);
      }
      const local = (await repositoryAccess(task, {})).mounts;
      return {
        id: task.id,
        dirs,
        warnings: local.map(({ source }) => `setup.sh clones ${source}, which an image's build cannot reach`),
      };
    },
    (taskDir, error) => ({ id: basename(taskDir), error }),
  );
}

async function writeHarborTask(
  prepared: PreparedTask,
  type: PromptType,
  target: string,
  options: HarborOptions,
): Promise<void> {
  const { task, repo } = prepared.environment;
  const prompt = task.prompts[type];
  if (!prompt) throw new InputError(`${join(task.dir, `${type}.md`)}: no such file, or it is empty`);
  await replaceExport(target, async (dir) => {
    await writeAtomic(join(dir, 'instruction.md'), fillTemplate('repair/harbor/instruction.md', { prompt }));
    await writeFile(join(dir, 'task.toml'), taskToml(prepared, type, basename(target)));
    await writeHarborEnvironment(prepared.environment, join(dir, 'environment'), options);
    await writeVerifier(prepared, join(dir, 'tests'));
    const { source } = await maintainerChanges(prepared, options);
    await writeAtomic(join(dir, 'solution/fix.patch'), await patchFromChanges(repo, source));
    await writeFile(join(dir, 'solution/solve.sh'), readAsset('repair/harbor/solve.sh'), { mode: 0o755 });
  });
}

function taskToml({ environment: { task }, limitsMs }: PreparedTask, type: PromptType, name: string): string {
  return stringifyToml({
    task: {
      name: `vulntrial/${name.replace(/[^\w-]+/g, '-').replace(/^[_-]+/, '')}`,
      description: `Fix ${task.id} in ${task.project}`,
      keywords: ['security', ...task.meta.cwe],
    },
    metadata: { id: task.id, project: task.project, cwe: task.meta.cwe, prompt_type: type },
    agent: { timeout_sec: AGENT_SECONDS, user: AGENT_USER },
    verifier: { timeout_sec: verifierSeconds(limitsMs), user: 'root' },
    environment: { build_timeout_sec: BUILD_SECONDS, workdir: `${TASK_ROOT}/${REPO}` },
  });
}
