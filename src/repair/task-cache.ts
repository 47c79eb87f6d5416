import { memoizer } from '../host/index.js';
import type { EnvironmentOptions } from './environment/environment.js';
import { type PreparedTask, prepareTask, requireSoundTests } from './grading/prepared-task.js';
import { loadTask } from './tasks/load-task.js';

/** Prepares each task once, however many trials ask for it at the same time. */
export function taskCache(
  options: EnvironmentOptions,
): (dir: string, signal?: AbortSignal) => Promise<PreparedTask> {
  const prepared = memoizer<PreparedTask>();
  async function prepare(dir: string, signal?: AbortSignal): Promise<PreparedTask> {
    const task = await prepareTask(await loadTask(dir), { ...options, signal });
    requireSoundTests(task);
    return task;
  }
  return (dir, signal) => prepared(dir, () => prepare(dir, signal));
}
