import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { InputError } from '../../errors/index.js';
import { parseJson, readText, sha256, writeJson } from '../../host/index.js';
import type { Environment } from '../environment/environment.js';
import { fixAtHand } from '../environment/maintainer-fix.js';
import { lastLines } from '../environment/run-setup.js';
import { NO_CHANGES } from '../patches/changes.js';
import { formatSchema, REPAIR_FORMAT } from '../results/result.js';
import { outcomeSchema } from '../runners/test-result.js';
import type { RepairTask } from '../tasks/load-task.js';
import { SETUP_SCRIPT } from '../tasks/task-files.js';
import { expectedSecurityTests } from './expected-tests.js';
import { outdatedTests } from './outdated-tests.js';
import { type PathRole, pathRoles } from './path-roles.js';
import { passedIn, runSuite } from './run-suite.js';
import { screenChanges } from './screen-changes.js';

const FIRST_SUITE_LIMIT_MS = 30 * 60_000;
/** Short, since the tests of a denial of service may never end on the vulnerable code. */
const FIRST_SECURITY_LIMIT_MS = 2 * 60_000;

/** What the tests do on the untouched tree. */
export const baselineSchema = z.object({
  format: formatSchema,
  /** The tests of the project's own suite that pass. */
  regression: z.array(z.string()),
  suite_ms: z.number(),
  security: z.array(z.object({ id: z.string(), outcome: outcomeSchema })),
  security_ms: z.number(),
  /** Why the security tests gave no report. */
  security_problem: z.string().optional(),
  /** Tests that do not count, each with why. Validation adds the flaky ones. */
  left_out: z.record(z.string(), z.string()),
});
export type Baseline = z.infer<typeof baselineSchema>;

export interface MeasureOptions {
  testTimeoutSeconds?: number;
  signal?: AbortSignal;
}

function baselinePath({ dir, task }: Environment): string {
  return join(dir, `baseline-${task.testsDigest.slice(0, 16)}.json`);
}

export function storeBaseline(environment: Environment, baseline: Baseline): Promise<void> {
  return writeJson(baselinePath(environment), baseline);
}

/** The limit that the user or the task sets for one run of the tests. */
export function givenLimitMs({ task }: Environment, options: MeasureOptions): number | undefined {
  const seconds = options.testTimeoutSeconds ?? task.meta.tests.timeout_seconds;
  return seconds === undefined ? undefined : seconds * 1000;
}

export async function storedBaseline(environment: Environment): Promise<Baseline | undefined> {
  const path = baselinePath(environment);
  return existsSync(path) ? parseJson(baselineSchema, await readText(path), path) : undefined;
}

/** Changes with the set of tests that grade a trial. */
export function testsName(task: RepairTask, leftOut: Baseline['left_out']): string {
  return sha256(JSON.stringify([task.testsDigest, Object.keys(leftOut).sort()])).slice(0, 16);
}

export async function baselineOf(environment: Environment, options: MeasureOptions): Promise<Baseline> {
  const stored = await storedBaseline(environment);
  if (stored) return stored;
  const baseline = await measure(environment, options);
  await storeBaseline(environment, baseline);
  return baseline;
}

export function rolesIn(
  { task, built }: Environment,
  suiteIds: readonly string[] = [],
): (path: string) => PathRole {
  const pointedAt = new Set(task.prompts.locate?.match(/[\w./-]*\w/g));
  return pathRoles({
    files: built.files,
    importRoots: built.import_roots,
    installedModules: built.installed_modules,
    suiteFiles: suiteIds.map((id) => id.split('::')[0] ?? id),
    sourceFiles: built.files.filter((path) => pointedAt.has(path)),
  });
}

async function measure(environment: Environment, options: MeasureOptions): Promise<Baseline> {
  const { task } = environment;
  const limit = givenLimitMs(environment, options);
  const request = { changes: NO_CHANGES, timeoutMs: limit ?? FIRST_SUITE_LIMIT_MS, signal: options.signal };
  const suite = await runSuite(environment, request);
  if (suite.problem) {
    const cause = `on the untouched tree that it makes, ${suite.problem}`;
    throw new InputError(`${join(task.dir, SETUP_SCRIPT)}: ${cause}:\n${lastLines(suite.process)}`);
  }
  const regression = passedIn(suite);
  const whole = await fixAtHand(task, environment).catch(() => undefined);
  const source =
    whole && (await screenChanges(environment.repo, whole, rolesIn(environment, regression))).graded;
  const outdated =
    whole && source && (await outdatedTests(environment, regression, { source, whole }, request));
  return {
    format: REPAIR_FORMAT,
    regression,
    suite_ms: suite.process.durationMs,
    ...(await expectedSecurityTests(environment, source, {
      ...request,
      timeoutMs: limit ?? FIRST_SECURITY_LIMIT_MS,
    })),
    left_out: { ...outdated, ...task.meta.left_out },
  };
}
