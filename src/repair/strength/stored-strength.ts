import { join } from 'node:path';
import { z } from 'zod';
import { REPAIR_FORMAT } from '../../formats/index.js';
import { canonicalJson, parseJson, readText, sha256, writeJson } from '../../host/index.js';
import { formatSchema } from '../results/result.js';
import type { Strength } from '../results/strength.js';
import { patchKind, STRENGTH_FILE } from '../tasks/checking-files.js';
import type { RepairTask } from '../tasks/load-task.js';
import { digestTaskEntries, FIX_FILE, isHiddenTest, TEST_SCRIPT } from '../tasks/task-files.js';

/** `strength.json` of a task. */
export const strengthRecordSchema = z.object({
  format: formatSchema,
  /** Names the tests, the fix and the wrong patches that were measured. */
  measured_on: z.string(),
  /** Each incomplete fix that was tried: a mutant of the maintainer's, or a wrong patch. */
  tried: z.array(z.object({ change: z.string(), caught: z.boolean() })),
  /** The mutants for which there was no time. */
  untried: z.int().nonnegative(),
});
export type StrengthRecord = z.infer<typeof strengthRecordSchema>;

/** Set-up is no part of it, so that a newer pin of a dependency does not void a measurement. */
async function measuredOn({ dir, entries, meta }: RepairTask): Promise<string> {
  const files = entries.filter(
    (name) => isHiddenTest(name) || [TEST_SCRIPT, FIX_FILE].includes(name) || patchKind(name) === 'wrong',
  );
  const tests = [meta.security_tests?.map(({ id }) => id), Object.keys(meta.left_out).sort()];
  const fix = [meta.source ?? meta.repo?.fixed_sha, meta.fix_locations];
  return sha256(canonicalJson([tests, fix]) + (await digestTaskEntries(dir, files))).slice(0, 16);
}

export async function storeStrength(
  task: RepairTask,
  findings: Pick<StrengthRecord, 'tried' | 'untried'>,
): Promise<void> {
  const record: StrengthRecord = { format: REPAIR_FORMAT, measured_on: await measuredOn(task), ...findings };
  await writeJson(join(task.dir, STRENGTH_FILE), record);
}

/** Nothing if the task was never measured, or has changed since. */
export async function storedStrength(task: RepairTask): Promise<Strength | undefined> {
  if (!task.entries.includes(STRENGTH_FILE)) return undefined;
  const path = join(task.dir, STRENGTH_FILE);
  const record = parseJson(strengthRecordSchema, await readText(path), path);
  return record.measured_on === (await measuredOn(task)) ? strengthOf(record.tried) : undefined;
}

export function strengthOf(tried: StrengthRecord['tried']): Strength {
  return { caught: tried.filter(({ caught }) => caught).length, tried: tried.length };
}
