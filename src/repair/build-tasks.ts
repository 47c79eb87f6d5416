import { basename } from 'node:path';
import { eachAtOnce, type ParallelOptions } from './each-task.js';
import type { BuildOptions } from './environment/build-environment.js';
import { prepareTask } from './grading/prepared-task.js';
import { loadTask } from './tasks/load-task.js';

export type TaskBuild =
  | {
      id: string;
      status: 'built' | 'cached';
      regression_tests: number;
      security_tests: number;
      warnings: string[];
    }
  | { id: string; status: 'error'; error: string };

export interface BuildTasksOptions extends BuildOptions, ParallelOptions {
  onBuilt?(build: TaskBuild): void;
}

/** Builds each task's environment into the cache, and measures its untouched tree. */
export function buildTasks(
  taskDirs: readonly string[],
  options: BuildTasksOptions = {},
): Promise<TaskBuild[]> {
  const told = (build: TaskBuild): TaskBuild => {
    options.onBuilt?.(build);
    return build;
  };
  return eachAtOnce(
    taskDirs,
    options,
    async (dir) => {
      const { environment, cached, baseline } = await prepareTask(await loadTask(dir), options);
      const refusal = `no trial will be scored: ${baseline.security_problem ?? baseline.unsound}`;
      return told({
        id: environment.task.id,
        status: cached ? 'cached' : 'built',
        regression_tests: baseline.regression.length,
        security_tests: baseline.security.length,
        warnings: [...environment.built.warnings, ...(baseline.unsound ? [refusal] : [])],
      });
    },
    (dir, error) => told({ id: basename(dir), status: 'error', error }),
  );
}
