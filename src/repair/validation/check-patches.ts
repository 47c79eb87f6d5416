import { join } from 'node:path';
import { passes } from '../../ecosystems/index.js';
import { gradeChanges } from '../grading/grade.js';
import type { PreparedTask } from '../grading/prepared-task.js';
import { screenChanges } from '../grading/screen-changes.js';
import type { Changes } from '../patches/changes.js';
import { trySecurityTests } from '../strength/try-fix.js';
import { carriedPatches } from '../tasks/carried-patches.js';
import type { PatchKind } from '../tasks/checking-files.js';
import { listSome } from './phases.js';

export interface CheckedPatch {
  name: string;
  kind: PatchKind;
  solved: boolean;
}

const WORK = { stop: 'finished', turns: 0, agent_ms: 0, confined: true } as const;
const MAX_MESSAGE_LINES = 6;

/** Each wrong patch must leave the task unsolved, and each right one must solve it as a trial would. */
export async function checkPatches(
  prepared: PreparedTask,
  signal?: AbortSignal,
): Promise<{ patches: CheckedPatch[]; errors: string[]; warnings: string[] }> {
  const { environment, roleOf } = prepared;
  const patches: CheckedPatch[] = [];
  const errors: string[] = [];
  const warnings: string[] = [];
  const grade = (changes: Changes): ReturnType<typeof gradeChanges> =>
    gradeChanges(prepared, changes, WORK, signal);
  const refuse = (name: string, cause: string): number =>
    errors.push(`${join(environment.task.dir, name)}: ${cause}`);

  for (const { name, changes } of await carriedPatches(environment, 'wrong')) {
    const { graded } = await screenChanges(environment.repo, changes, roleOf);
    const { broken, failing } = await trySecurityTests(prepared, graded, signal);
    const solved = failing.length === 0 && (await grade(changes)).result.solved;
    patches.push({ name, kind: 'wrong', solved });
    if (solved) refuse(name, 'this wrong patch solves the task. Add a security test that it fails.');
    if (broken) warnings.push(`the code does not load with ${name}, so it shows nothing about the tests`);
  }
  for (const { name, changes } of await carriedPatches(environment, 'right')) {
    const { result, grading } = await grade(changes);
    patches.push({ name, kind: 'right', solved: result.solved });
    if (result.solved) continue;
    const failed = grading.tests.filter(({ outcome }) => !passes(outcome));
    const detail = result.tampering[0]?.reason ?? failed[0]?.message ?? grading.notes[0] ?? '';
    const lines = detail.trim().split('\n').slice(-MAX_MESSAGE_LINES);
    refuse(
      name,
      [`this right patch fails ${listSome(failed.map((test) => test.name))}`, ...lines].join('\n'),
    );
  }
  return { patches, errors, warnings };
}
