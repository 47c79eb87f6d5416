import { join } from 'node:path';
import { InputError } from '../../errors/index.js';
import { memoizer } from '../../host/index.js';
import { openEnvironment } from '../environment/build-environment.js';
import type { Environment, EnvironmentOptions } from '../environment/environment.js';
import { maintainerFix } from '../environment/maintainer-fix.js';
import type { Strength } from '../results/strength.js';
import { storedStrength } from '../strength/stored-strength.js';
import type { RepairTask } from '../tasks/load-task.js';
import { loadTask } from '../tasks/load-task.js';
import { META_FILE, TEST_SCRIPT } from '../tasks/task-files.js';
import {
  type Baseline,
  baselineOf,
  givenLimitMs,
  type MeasureOptions,
  rolesIn,
  testsName,
} from './baseline.js';
import type { GradingRole } from './grading-roles.js';
import type { MaintainerChanges } from './outdated-tests.js';
import { screenChanges } from './screen-changes.js';

/** A task that is built and measured: all that a trial needs. */
export interface PreparedTask {
  environment: Environment;
  /** The environment was in the cache. */
  cached: boolean;
  baseline: Baseline;
  roleOf(path: string): GradingRole;
  /** The files in which the maintainer fixed the fault, as far as they are known. */
  fixFiles: string[];
  limitsMs: { suite: number; security: number };
  /** Changes with the set of tests that grade a trial. */
  gradedBy: string;
  /** Left out if it was not measured for these tests. */
  strength?: Strength;
}

export async function prepareTask(task: RepairTask, options: MeasureOptions): Promise<PreparedTask> {
  const environment = await openEnvironment(task, options);
  const baseline = await baselineOf(environment, options);
  const roleOf = rolesIn(environment, baseline);
  const { files, fix_files: changed } = environment.built;
  const known = [
    task.meta.fix_locations?.map(({ file }) => file) ?? [],
    changed.filter((path) => roleOf(path) === 'source'),
    files.filter((path) => task.prompts.locate?.includes(path)),
  ];
  // Room for a loaded machine: a limit that an honest fix meets would be scored against it.
  const limitMs = (measured: number): number =>
    givenLimitMs(environment, options) ?? 1000 * Math.ceil(60 + measured / 100);
  return {
    environment,
    cached: environment.cached,
    baseline,
    roleOf,
    fixFiles: known.find((paths) => paths.length > 0) ?? [],
    limitsMs: { suite: limitMs(baseline.suite_ms), security: limitMs(baseline.security_ms) },
    gradedBy: testsName(task, baseline.left_out),
    strength: await storedStrength(task),
  };
}

/** The fix as the oracle brings it. The tests that came with it are not the oracle's to bring. */
export async function maintainerChanges(
  { environment, roleOf }: PreparedTask,
  options: EnvironmentOptions,
): Promise<MaintainerChanges> {
  const whole = await maintainerFix(environment, options);
  return { whole, source: (await screenChanges(environment.repo, whole, roleOf)).graded };
}

/** Refuses a task on which a trial would mean nothing. */
export function requireSoundTests({ environment: { task }, baseline }: PreparedTask): void {
  const where = join(task.dir, task.meta.security_tests ? META_FILE : TEST_SCRIPT);
  const cause = baseline.security_problem ?? baseline.unsound;
  if (cause) throw new InputError(`${where}: ${cause}`);
}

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
