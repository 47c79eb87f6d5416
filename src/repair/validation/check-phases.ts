import { type MaintainerChanges, outdatedTests } from '../grading/outdated-tests.js';
import type { PreparedTask } from '../grading/prepared-task.js';
import { FLAKY, withReason } from '../grading/steady-runs.js';
import { NO_CHANGES } from '../patches/changes.js';
import {
  alwaysPasses,
  failingTests,
  flakyTests,
  listSome,
  neverPasses,
  type TestOutcomes,
} from './phases.js';
import { explain, type Repeated, type Repetition, repeatSuite } from './repeat-tests.js';

/** Before a task is rejected for a broken test, that test gets this many more chances to prove flaky. */
const CONFIRMING_REPEATS = 4;

export interface PhaseFindings {
  error?: string;
  warnings?: string[];
  /** Tests that should not count, each with why. */
  leftOut?: Record<string, string>;
}

export function listing(title: string, ids: readonly string[]): string[] {
  return ids.length > 0 ? [`${title}: ${listSome(ids)}`] : [];
}

const asFlaky = (ids: string[]): Record<string, string> => withReason(ids, FLAKY);

/** The security tests that count: the expected ones and any that a run reports. */
export function securityIds({ baseline }: PreparedTask, { runs }: Repeated): string[] {
  const ids = new Set([...baseline.security.map(({ id }) => id), ...runs.flatMap((run) => [...run.keys()])]);
  return [...ids].filter((id) => !Object.hasOwn(baseline.left_out, id));
}

/** Security tests must fail, or xfail, on the vulnerable code. */
export function checkVulnerable(prepared: PreparedTask, before: Repeated): PhaseFindings {
  if (prepared.baseline.security_problem) return { error: prepared.baseline.security_problem };
  const ids = securityIds(prepared, before);
  if (ids.length > 0 && failingTests(ids, before.runs).length === 0) {
    return { error: `no security test fails on the vulnerable code: ${listSome(ids)}` };
  }
  const unloaded = before.last.report?.loadErrors.map(({ id }) => id) ?? [];
  const passing = ids.filter((id) => !neverPasses(id, before.runs));
  const mayNeedNames =
    "these do not even load on the vulnerable code, so a fix may need the maintainer's own names";
  const warnings = listing('security tests that pass on the vulnerable code too', passing);
  return { warnings: [...warnings, ...listing(mayNeedNames, unloaded)] };
}

/** Security tests must pass with the fix. Without the flaky ones, one that shows the fault has to remain. */
export function checkFixed(prepared: PreparedTask, before: Repeated, after: Repeated): PhaseFindings {
  const flaky = flakyTests(after.runs);
  const steady = securityIds(prepared, after).filter((id) => !flaky.includes(id));
  const unfixed = steady.filter((id) => !alwaysPasses(id, after.runs));
  if (unfixed.length > 0)
    return { error: `not passed with the fix: ${listSome(unfixed)}${explain(after, unfixed[0])}` };
  if (steady.length === 0 || (flaky.length > 0 && failingTests(steady, before.runs).length === 0)) {
    return { error: `no security test that shows the fault passes reliably with the fix${explain(after)}` };
  }
  // A test whose id changes looks flaky, and an id that will not come again is of no use to leave out.
  return {
    leftOut: asFlaky(flaky.filter((id) => prepared.baseline.security.some((test) => test.id === id))),
  };
}

/** The tests that passed on the untouched tree must pass with the fix. */
export async function checkRegression(
  prepared: PreparedTask,
  fix: MaintainerChanges,
  repetition: Repetition,
): Promise<PhaseFindings> {
  const { environment, baseline, limitsMs } = prepared;
  const passedBefore = new Set(baseline.regression);
  const untouched: TestOutcomes[] = [new Map(baseline.regression.map((id) => [id, 'passed']))];
  const fixed = await repeatSuite(prepared, fix.source, repetition);
  const broken = (): string[] =>
    baseline.regression.filter((id) => !Object.hasOwn(baseline.left_out, id) && neverPasses(id, fixed.runs));

  // A test that the fix seems to break, or to mend, may only have been lucky or unlucky.
  const mended = [...(fixed.runs[0]?.keys() ?? [])].some(
    (id) => !passedBefore.has(id) && !neverPasses(id, fixed.runs),
  );
  if (repetition.repeats !== 1 && (mended || broken().length > 0)) {
    const confirming = { ...repetition, repeats: CONFIRMING_REPEATS };
    untouched.push(...(await repeatSuite(prepared, NO_CHANGES, confirming)).runs);
    if (broken().length > 0) fixed.runs.push(...(await repeatSuite(prepared, fix.source, confirming)).runs);
  }
  const limits = { timeoutMs: limitsMs.suite, signal: repetition.signal };
  const leftOut = {
    ...(broken().length > 0 && (await outdatedTests(environment, broken(), fix, limits))),
    ...asFlaky([...flakyTests(untouched), ...flakyTests(fixed.runs)].filter((id) => passedBefore.has(id))),
  };
  const regressed = broken().filter((id) => !Object.hasOwn(leftOut, id));
  if (regressed.length > 0)
    return { leftOut, error: `the fix breaks ${listSome(regressed)}${explain(fixed, regressed[0])}` };
  const noSuite = "no test of the project's own suite passes, so no regression can show";
  return { leftOut, warnings: passedBefore.size === 0 ? [noSuite] : [] };
}
