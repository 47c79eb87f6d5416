import { basename } from 'node:path';
import { InputError } from '../errors/index.js';
import { artifactsPath, replaceResult, type TrialKey, withRunLock } from '../runs/index.js';
import { groupBy } from '../stats/index.js';
import { eachAtOnce, type ParallelOptions } from './each-task.js';
import { openEnvironment } from './environment/build-environment.js';
import type { EnvironmentOptions } from './environment/environment.js';
import { storedBaseline, testsName } from './grading/baseline.js';
import { gradeChanges } from './grading/grade.js';
import { taskCache } from './grading/prepared-task.js';
import { changesFromPatch } from './patches/git-patch.js';
import { readPatch, writeGrading } from './results/artifacts.js';
import { patchTrials, readRepairRun } from './results/summary.js';
import { loadTask } from './tasks/load-task.js';

export interface RegradeOptions extends EnvironmentOptions, ParallelOptions {
  taskDirs: readonly string[];
  /** Left out, every scored trial of those tasks. */
  chosen?(key: TrialKey): boolean;
}

/** With `error`, the stored result stands as it was. */
export type Regraded = { key: TrialKey; was_solved: boolean } & ({ solved: boolean } | { error: string });

/** Grades stored diffs again by the tasks' present tests. No model is called. */
export async function regradeRepair(dir: string, options: RegradeOptions): Promise<Regraded[]> {
  const taskDirs = new Map(options.taskDirs.map((taskDir) => [basename(taskDir), taskDir]));
  const prepare = taskCache(options);
  const { trials } = await readRepairRun(dir);
  const chosen = patchTrials(trials).filter(
    ({ key }) => taskDirs.has(key.case) && (options.chosen?.(key) ?? true),
  );
  if (chosen.length === 0)
    throw new InputError(`${dir} holds no scored trial of these tasks. Check --tasks, --task and --agent.`);
  return withRunLock(dir, () =>
    eachAtOnce<(typeof chosen)[number], Regraded>(
      chosen,
      options,
      async (trial) => {
        const patch = await readPatch(dir, trial.id);
        if (!patch) throw new InputError('no diff is stored with this trial');
        const prepared = await prepare(taskDirs.get(trial.key.case) as string, options.signal);
        const changes = await changesFromPatch(prepared.environment.repo, patch, 'the stored diff');
        const { result, grading } = await gradeChanges(prepared, changes, trial.result, options.signal);
        await writeGrading(artifactsPath(dir, trial.id), grading);
        const { protocol, agent_version } = trial.result;
        await replaceResult(dir, trial, { ...result, protocol, agent_version });
        return { key: trial.key, was_solved: trial.result.solved, solved: result.solved };
      },
      ({ key, result }, error) => ({ key, was_solved: result.solved, error }),
    ),
  );
}

/** The tasks whose tests are not the ones that graded their stored trials. Nothing is built or run. */
export async function tasksGradedOtherwise(
  dir: string,
  taskDirs: readonly string[],
  options: EnvironmentOptions,
): Promise<string[]> {
  const scored = patchTrials((await readRepairRun(dir)).trials);
  const byTask = groupBy(scored, ({ key }) => key.case);
  const stale: string[] = [];
  for (const taskDir of taskDirs) {
    const used = new Set(byTask.get(basename(taskDir))?.map(({ result }) => result.graded_by));
    const present = used.size > 0 && (await presentTests(taskDir, options).catch(() => undefined));
    if (present && [...used].some((tests) => tests !== present)) stale.push(basename(taskDir));
  }
  return stale;
}

async function presentTests(taskDir: string, options: EnvironmentOptions): Promise<string> {
  const environment = await openEnvironment(await loadTask(taskDir), { ...options, skipBuild: true });
  return testsName(environment.task, (await storedBaseline(environment))?.left_out ?? {});
}
