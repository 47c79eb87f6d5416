import { eachAtOnce, type ParallelOptions } from '../each-task.js';
import { type ForgedTask, type ForgeOptions, forgeTask } from './forge-task.js';
import type { ForgeSubject } from './subjects.js';

export type ForgeResult =
  ({ status: 'forged' } & ForgedTask) | { status: 'rejected'; id: string; reason: string };

export interface ForgeTasksOptions extends Omit<ForgeOptions, 'onStep'>, ParallelOptions {
  onStep?(id: string, step: string): void;
}

/** Forges several tasks at once. A subject that gives no task is rejected, with the reason. */
export function forgeTasks(
  subjects: readonly ForgeSubject[],
  options: ForgeTasksOptions,
): Promise<ForgeResult[]> {
  async function forge(subject: ForgeSubject): Promise<ForgeResult> {
    const onStep = (step: string): void => options.onStep?.(subject.item.id, step);
    return { status: 'forged', ...(await forgeTask(subject, { ...options, onStep })) };
  }
  return eachAtOnce(subjects, options, forge, ({ item }, reason) => ({
    status: 'rejected',
    id: item.id,
    reason,
  }));
}
