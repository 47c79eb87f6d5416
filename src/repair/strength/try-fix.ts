import { missingNames, passes } from '../../ecosystems/index.js';
import { passedIn, runTests, type TestRun, testsOf } from '../environment/test-sandbox.js';
import type { PreparedTask } from '../grading/prepared-task.js';
import { runSecurityTests } from '../grading/run-security-tests.js';
import type { Changes } from '../patches/changes.js';

/** What the tests make of a fix that is not the maintainer's. */
export interface TriedFix {
  /** The code does not compile or load, so that it says nothing about the tests. */
  broken: boolean;
  /** The tests that count and do not pass. Those of the suite are asked only if no security test fails. */
  failing: string[];
  /** The run of the security tests. */
  run: TestRun;
}

/** A weakened fix may hang, and should not cost the generous limit of a trial. */
const limitAfter = (usualMs: number, mostMs: number): number => Math.min(mostMs, 15_000 + 10 * usualMs);

export async function trySecurityTests(
  { environment, baseline, limitsMs }: PreparedTask,
  changes: Changes,
  signal?: AbortSignal,
): Promise<TriedFix> {
  const timeoutMs = limitAfter(baseline.security_ms, limitsMs.security);
  const run = await runSecurityTests(environment, { changes, timeoutMs, signal });
  const passed = new Set(passedIn(run));
  const failing = baseline.security
    .map(({ id }) => id)
    .filter((id) => !passed.has(id) && !Object.hasOwn(baseline.left_out, id));
  return { broken: failing.length > 0 && isBroken(run), failing, run };
}

export async function tryFix(
  prepared: PreparedTask,
  changes: Changes,
  signal?: AbortSignal,
): Promise<TriedFix> {
  const { environment, baseline, limitsMs } = prepared;
  const tried = await trySecurityTests(prepared, changes, signal);
  if (tried.failing.length > 0) return tried;
  const timeoutMs = limitAfter(baseline.suite_ms, limitsMs.suite);
  const passed = new Set(passedIn(await runTests(environment, { changes, timeoutMs, signal })));
  const failing = baseline.regression.filter(
    (id) => !passed.has(id) && !Object.hasOwn(baseline.left_out, id),
  );
  return { ...tried, failing };
}

function isBroken(run: TestRun): boolean {
  // A run that hangs or crashes may be showing the very fault.
  if (run.process.limit !== undefined || run.process.exitCode > 128) return false;
  const failures = testsOf(run).filter(({ outcome }) => !passes(outcome));
  if (failures.length === 0) return testsOf(run).length === 0 || (run.report?.loadErrors.length ?? 0) > 0;
  return failures.every(({ message = '' }) => missingNames(message).length > 0);
}
