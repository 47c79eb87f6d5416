import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import type { ToolAgent } from '../../agents/index.js';
import { passes } from '../../ecosystems/index.js';
import { parseJson, readText, writeJson } from '../../host/index.js';
import { type MeasureOptions, storeBaseline } from '../grading/baseline.js';
import {
  maintainerChanges,
  type PreparedTask,
  prepareTask,
  requireSoundTests,
} from '../grading/prepared-task.js';
import { readEntries } from '../patches/git-patch.js';
import type { Strength } from '../results/strength.js';
import { loadTask, type RepairTask } from '../tasks/load-task.js';
import type { SecurityTest } from '../tasks/meta.js';
import { OWN_TESTS_FOLDER } from '../tasks/own-tests.js';
import { META_FILE } from '../tasks/task-files.js';
import { demandedText } from './demanded-text.js';
import { measureStrength, type TriedMutant } from './measure-strength.js';
import { fixedFiles, mutantsOf } from './mutate-fix.js';
import { type AcceptedProposal, proposeTests } from './propose-tests.js';
import { type Settlement, settleDemands, withRequirements } from './settle-demands.js';
import { storeStrength, strengthOf } from './stored-strength.js';

const BUDGET_SECONDS = 30;

export interface StrengthenOptions extends MeasureOptions {
  /** Proposes tests of further inputs. */
  agent?: ToolAgent;
  /** The time for the mutants. Default: 30. */
  budgetSeconds?: number;
}

export interface StrengthenedTask {
  strength: Strength;
  /** The incomplete fixes that the tests miss. */
  survivors: string[];
  /** As `meta.json` has them now, without those that were left out. Undefined for a task with a script. */
  security_tests?: SecurityTest[];
  /** What was changed in the task, and what was not tried. */
  notes: string[];
}

/**
 * Measures a valid task's strength and writes `strength.json`. It also settles tests that demand the
 * fix's own text, and with an agent adds tests. A weak task is not refused.
 */
export async function strengthenTask(
  dir: string,
  options: StrengthenOptions = {},
): Promise<StrengthenedTask> {
  const { agent, signal, budgetSeconds = BUDGET_SECONDS } = options;
  const prepare = async (): Promise<PreparedTask> =>
    prepareTask(await loadTask(dir), { ...options, force: false });
  let prepared = await prepare();
  requireSoundTests(prepared);
  const { repo, task } = prepared.environment;
  const fix = (await maintainerChanges(prepared, options)).source;
  const untouched = await readEntries(repo, [...fix.keys()]);
  const mutants = await mutantsOf(fix, await fixedFiles(untouched, fix, task.meta.fix_locations));
  const limits = { budgetMs: 1000 * budgetSeconds, signal };
  let measured = await measureStrength(prepared, mutants, limits);

  const notes: string[] = [];
  if (agent && !task.meta.security_tests)
    notes.push(`a model can add tests only to a task whose ${META_FILE} has security_tests`);
  else if (agent) {
    const accepted = await proposeTests(agent, {
      prepared,
      fix,
      survivors: survivorsOf(measured.tried),
      signal,
    });
    notes.push(...accepted.flatMap(({ tests }) => tests.map((id) => `added the model-written test ${id}`)));
    if (accepted.length === 0) notes.push('the model proposed no test that could be kept');
    else {
      await addTests(task, accepted);
      const { left_out: leftOut } = prepared.baseline;
      prepared = await prepare();
      // Validation may have found flaky tests that a new baseline misses.
      prepared.baseline.left_out = { ...leftOut, ...prepared.baseline.left_out };
      requireSoundTests(prepared);
      measured = await measureStrength(prepared, mutants, limits);
    }
  }

  const demands = await demandedText(prepared, fix, await fixedFiles(untouched, fix), signal);
  const { security, left_out: leftOut } = prepared.baseline;
  const settlement = settleDemands(demands, {
    prompts: Object.values(task.prompts),
    showFault: security.flatMap(({ id, outcome }) =>
      passes(outcome) || Object.hasOwn(leftOut, id) ? [] : id,
    ),
    catchers: measured.tried.map(({ caughtBy }) => caughtBy),
  });
  notes.push(...(await settle(task, settlement)));
  if (measured.untried > 0) notes.push(`mutants not tried within ${budgetSeconds} s: ${measured.untried}`);

  const finished = await loadTask(dir);
  const baseline = { ...prepared.baseline, left_out: { ...leftOut, ...settlement.leftOut } };
  await storeBaseline({ ...prepared.environment, task: finished }, baseline);
  const tried = measured.tried.map(({ change, caughtBy }) => ({ change, caught: caughtBy.length > 0 }));
  await storeStrength(finished, { tried, untried: measured.untried });
  return {
    strength: strengthOf(tried),
    survivors: survivorsOf(measured.tried),
    security_tests: finished.meta.security_tests?.filter(({ id }) => !Object.hasOwn(settlement.leftOut, id)),
    notes,
  };
}

function survivorsOf(tried: readonly TriedMutant[]): string[] {
  return tried.flatMap(({ change, caughtBy }) => (caughtBy.length === 0 ? change : []));
}

/** Sets some fields, and keeps the others as they were written. */
async function amendMeta({ dir }: RepairTask, fields: object): Promise<void> {
  const path = join(dir, META_FILE);
  await writeJson(path, { ...parseJson(z.looseObject({}), await readText(path), path), ...fields });
}

async function addTests(task: RepairTask, accepted: readonly AcceptedProposal[]): Promise<void> {
  for (const { path, code } of accepted) {
    const target = join(task.dir, OWN_TESTS_FOLDER, path);
    await mkdir(dirname(target), { recursive: true });
    await writeFile(target, code);
  }
  const why = 'it fails before the fix and passes after it';
  const added = accepted.flatMap(({ path, tests }) =>
    tests.map((id): SecurityTest => ({ id, file: path, why, written_by: 'model' })),
  );
  await amendMeta(task, { security_tests: [...(task.meta.security_tests ?? []), ...added] });
}

async function settle(task: RepairTask, { leftOut, stated }: Settlement): Promise<string[]> {
  if (Object.keys(leftOut).length > 0)
    await amendMeta(task, { left_out: { ...task.meta.left_out, ...leftOut } });
  if (stated.length > 0) {
    for (const [type, prompt] of Object.entries(task.prompts))
      await writeFile(join(task.dir, `${type}.md`), withRequirements(prompt, stated));
  }
  return [
    ...Object.entries(leftOut).map(([id, why]) => `left out ${id}, since ${why}`),
    ...stated.map(({ text }) => `the prompts now state text that a test demands: ${text}`),
  ];
}
