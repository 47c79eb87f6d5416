import type { Environment } from '../environment/environment.js';
import { lastLines } from '../environment/run-setup.js';
import type { TestRun } from '../environment/test-sandbox.js';
import { type Changes, NO_CHANGES } from '../patches/changes.js';
import { outcomesById } from '../runners/test-result.js';
import type { Baseline } from './baseline.js';
import { runSecurityTests } from './run-security-tests.js';
import { passedIn, type TestLimits, testsOf } from './run-suite.js';

/** Node reports a script that dies as a test of that name, which is gone once it runs through. */
const WHOLE_SCRIPT = /^\S+\.[cm]?[jt]s$/;

/**
 * Which security tests there are, and what each does on the untouched tree. The fault may take
 * the tests down before all have run, so the list comes from the fixed tree where that is at hand.
 */
export async function expectedSecurityTests(
  environment: Environment,
  fix: Changes | undefined,
  limits: TestLimits,
): Promise<Pick<Baseline, 'security' | 'security_ms' | 'security_problem'>> {
  const named = environment.task.meta.security_tests?.map(({ id }) => id);
  const untouched = await runSecurityTests(environment, { ...limits, changes: NO_CHANGES });
  const before = outcomesById(testsOf(untouched));
  const needsFixedRun = fix && (!named || before.size === 0);
  const fixed = needsFixedRun ? await runSecurityTests(environment, { ...limits, changes: fix }) : undefined;
  const fixPasses = fixed && passedIn(fixed).length > 0 && passedIn(fixed).length === testsOf(fixed).length;

  const ids =
    named ?? (fixPasses ? passedIn(fixed) : [...before.keys()].filter((id) => !WHOLE_SCRIPT.test(id)));
  const scriptIsAtFault = ids.length === 0 && before.size === 0 && !brokenByCode(untouched);
  return {
    security: ids.map((id) => ({ id, outcome: before.get(id) ?? 'missing' })),
    security_ms: (fixPasses ? fixed : untouched).process.durationMs,
    security_problem: scriptIsAtFault
      ? `${untouched.problem ?? 'its report holds no test'}:\n${lastLines(untouched.process)}`
      : undefined,
  };
}

/** The code under test hung, crashed or did not load, as vulnerable code may. */
function brokenByCode({ process, report }: TestRun): boolean {
  return process.limit !== undefined || process.exitCode > 128 || (report?.loadErrors.length ?? 0) > 0;
}
