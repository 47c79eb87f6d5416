import type { EnvironmentOptions } from './environment/environment.js';
import { type PreparedTask, prepareTask, requireSoundTests } from './grading/prepared-task.js';
import { loadTask } from './tasks/load-task.js';

/** Prepares each task once, however many trials ask for it at the same time. */
export function taskCache(
  options: EnvironmentOptions,
): (dir: string, signal?: AbortSignal) => Promise<PreparedTask> {
  const prepared = new Map<string, Promise<PreparedTask>>();
  async function prepare(dir: string, signal?: AbortSignal): Promise<PreparedTask> {
    const task = await prepareTask(await loadTask(dir), { ...options, signal });
    requireSoundTests(task);
    return task;
  }
  return (dir, signal) => {
    const task = prepared.get(dir) ?? prepare(dir, signal);
    prepared.set(dir, task);
    // A set-up that failed for one trial, as when a download broke off, may succeed for the next.
    task.catch(() => prepared.delete(dir));
    return task;
  };
}
