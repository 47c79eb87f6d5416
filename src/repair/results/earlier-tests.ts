import { z } from 'zod';
import { parseJson, readAsset } from '../../host/index.js';
import type { ScoredTrial } from '../../runs/index.js';
import type { RepairResult } from './result.js';

const REVISED_TASKS = 'repair/revised-tasks.json';

/** `set_up` is a run's pin of the task, which tells a starter task from another of the same id. */
const revisedSchema = z.record(z.string(), z.object({ set_up: z.string(), tests_revision: z.int() }));

/** The starter tasks whose tests have been replaced since they graded some of these trials. */
export function gradedByEarlierTests(
  trials: readonly ScoredTrial<RepairResult>[],
  pins: Readonly<Record<string, unknown>>,
): string[] {
  const revised = new Map(Object.entries(parseJson(revisedSchema, readAsset(REVISED_TASKS), REVISED_TASKS)));
  const earlier = trials.filter(({ key, result }) => {
    const task = revised.get(key.case);
    if (!task || pins[`set-up ${key.case}`] !== task.set_up) return false;
    return (result.tests_revision ?? 1) < task.tests_revision;
  });
  return [...new Set(earlier.map(({ key }) => key.case))].sort();
}

export function describeEarlierTests(tasks: readonly string[]): string[] {
  if (tasks.length === 0) return [];
  return [
    `Trials of ${tasks.join(', ')} were graded by earlier, weaker tests, which an incomplete patch could pass. \`repair run --regrade\` grades them by the present ones.`,
  ];
}
