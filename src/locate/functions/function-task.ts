import { type Case, listedFix, type SnapshotStore } from '../../cases/index.js';
import type { PreparedTask } from '../prepare-task.js';
import { namedIn } from './function-answer.js';
import { functionLabels } from './function-labels.js';
import { type FunctionsOf, largestFunctions, treeFunctions } from './tree-functions.js';

/** The task with functions in place of the files that are its labels and its trivial answer. */
export async function functionTask(
  task: PreparedTask,
  item: Case,
  snapshots: SnapshotStore,
): Promise<PreparedTask> {
  const { tree, facts } = task;
  const functionsOf = treeFunctions(tree);
  const largest = await largestFunctions(tree.files, functionsOf);
  const isVulnerable = facts.phase === 'a';
  const fix =
    isVulnerable && listedFix(await snapshots.list(item.vulnerable), await snapshots.list(item.fixed));
  const labels = fix ? await functionLabels(fix, facts.labels) : [];
  const audited = isVulnerable ? item.auditedFunctions : undefined;
  return {
    ...task,
    functions: { functionsOf, largest },
    facts: {
      ...facts,
      labels,
      created_labels: [],
      audited_labels: audited && (await auditedLabels(audited, labels, functionsOf)),
      snapshot: facts.snapshot && { ...facts.snapshot, largest },
    },
  };
}

/** An audit looks at changed functions, so of several that fit its name it means those. */
async function auditedLabels(
  audited: string[],
  changed: string[],
  functionsOf: FunctionsOf,
): Promise<string[]> {
  const labels: string[] = [];
  for (const entry of audited) {
    const [path = '', ...name] = entry.split('::');
    const ids = await namedIn({ path, function: { name: name.join('::') } }, functionsOf);
    const fixed = ids.filter((id) => changed.includes(id));
    labels.push(...(fixed.length > 0 ? fixed : ids));
  }
  return [...new Set(labels)];
}
