import { isWholeScript, namesTest, passes, type TestOutcome } from '../../ecosystems/index.js';
import type { Environment } from '../environment/environment.js';
import { lastLines } from '../environment/run-setup.js';
import type { TestRun } from '../environment/test-sandbox.js';
import { hungOrCrashed, testsOf } from '../environment/test-sandbox.js';
import { type Changes, NO_CHANGES } from '../patches/changes.js';
import { isHiddenTest } from '../tasks/task-files.js';
import { listSome, neverPasses } from '../validation/phases.js';
import { type Findings, isLeftOut } from './expected-suite.js';
import { outsideCause } from './outside-cause.js';
import { runSecurityTests } from './run-security-tests.js';
import { FLAKY, type RunLimits, type SteadyRuns, steadyRuns, withReason } from './steady-runs.js';

const SKIPPED = 'it is skipped on this machine';
const MAX_CAUSE = 1500;

export interface SecurityFindings extends Findings {
  /** The tests that a trial has to pass, with what each does on the untouched tree. */
  expected: { id: string; outcome: TestOutcome }[];
  durationMs: number;
  /** Why the tests give no report. */
  problem?: string;
}

/**
 * Which security tests there are, and whether they can tell a fix from none. The fault may take
 * the tests down before all have run, so the list comes from the fixed tree where that is at hand.
 */
export async function securityFindings(
  environment: Environment,
  fix: Changes | undefined,
  limits: { untouched: RunLimits; fixed: RunLimits },
): Promise<SecurityFindings> {
  const run = (changes: Changes, own: RunLimits): Promise<SteadyRuns> =>
    steadyRuns(() => runSecurityTests(environment, { ...own, changes }), own.mostRuns);
  const untouched = await run(NO_CHANGES, limits.untouched);
  const fixed = fix && (await run(fix, limits.fixed));
  const { first, changing, flaky } = fixed ?? untouched;
  const tests = testsOf(first);

  // A test that runs on the untouched tree and that the fix makes skip has not passed.
  const neverRan = (id: string): boolean => ['skipped', 'missing'].includes(outcomeIn(untouched, id));
  const skipped = tests.flatMap(({ id, outcome }) => (outcome === 'skipped' && neverRan(id) ? id : []));
  const leftOut = { ...withReason(skipped, SKIPPED), ...withReason(flaky, FLAKY) };
  const counts = (id: string): boolean => !Object.hasOwn(leftOut, id) && !isLeftOut(environment, id);
  const known = tests.map(({ id }) => id);
  const named = environment.task.meta.security_tests?.map(({ id }) => id) ?? [];
  const absent = named.filter((given) => !known.some((id) => namesTest(given, id)));
  const steady = tests.filter(
    ({ id, outcome }) => !changing.includes(id) && (passes(outcome) || !isWholeScript(id)),
  );
  const expected = [...steady.map(({ id }) => id), ...absent].map((id) => ({
    id,
    outcome: outcomeIn(untouched, id),
  }));

  const cause = fixed
    ? whyFixFails(first, absent, counts)
    : await outsideCause(environment, first, counts, limits.untouched);
  // Vulnerable code may hang, crash or fail to load.
  const brokenByCode = hungOrCrashed(first) || (first.report?.loadErrors.length ?? 0) > 0;
  const noReport = tests.length === 0 && testsOf(untouched.first).length === 0 && !brokenByCode;
  const whyNoReport = first.problem ?? 'its report holds no test';
  return {
    expected,
    changing,
    leftOut,
    durationMs: first.process.durationMs,
    problem: noReport && cause ? `${whyNoReport}:\n${lastLines(first.process)}` : undefined,
    unsound: cause ?? whyNoFaultShows(untouched, known, expected, counts),
  };
}

/** A test that passed in any run cannot be relied on to fail. */
function outcomeIn({ outcomes }: SteadyRuns, id: string): TestOutcome {
  const seen = outcomes.map((run) => run.get(id));
  return seen.find(passes) ?? seen[0] ?? 'missing';
}

function whyFixFails(fixed: TestRun, absent: string[], counts: (id: string) => boolean): string | undefined {
  const tests = testsOf(fixed);
  const failing = tests.filter(({ id, outcome }) => counts(id) && !passes(outcome));
  const unpassed = [...failing.map(({ id }) => id), ...absent.filter(counts)];
  // A script may run a whole project, of which other parts do not load.
  const unloaded = fixed.report?.loadErrors.find(
    ({ id, message }) => tests.length === 0 || `${id} ${message}`.split(/[\s/]/).some(isHiddenTest),
  );
  const lead = "even with the maintainer's fix,";
  if (unloaded) return `${lead} ${unloaded.id} does not load:\n${unloaded.message.slice(-MAX_CAUSE)}`;
  if (tests.length === 0)
    return `${lead} ${fixed.problem ?? 'no security test runs'}:\n${lastLines(fixed.process)}`;
  if (unpassed.length === 0) return undefined;
  return `${lead} these security tests do not pass: ${listSome(unpassed)}\n${failing[0]?.message?.slice(0, MAX_CAUSE) ?? ''}`;
}

function whyNoFaultShows(
  { first, outcomes, changing }: SteadyRuns,
  known: string[],
  expected: SecurityFindings['expected'],
  counts: (id: string) => boolean,
): string | undefined {
  if (known.length > 0 && !known.some(counts))
    return `every security test is skipped, flaky or left out: ${listSome(known)}`;
  const failsUnlisted = testsOf(first).some(
    ({ id, outcome }) =>
      (changing.includes(id) || isWholeScript(id)) && outcome !== 'skipped' && neverPasses(id, outcomes),
  );
  const fails = failsUnlisted || expected.some(({ id, outcome }) => counts(id) && !passes(outcome));
  const neverRan = outcomes.every((run) => run.size === 0);
  return fails || neverRan
    ? undefined
    : 'the security tests pass on the vulnerable code, so they cannot show a fix';
}
