import { passes, type TestResult } from '../../ecosystems/index.js';
import type { Environment } from '../environment/environment.js';
import { type TestRun, withTestSandbox } from '../environment/test-sandbox.js';
import type { Changes } from '../patches/changes.js';

export interface TestLimits {
  timeoutMs: number;
  signal?: AbortSignal;
}

export interface TestRequest extends TestLimits {
  changes: Changes;
}

/** The tests of a run that ended by itself. One that hung or crashed has none. */
export function testsOf({ report, problem }: TestRun): TestResult[] {
  return problem === undefined ? (report?.tests ?? []) : [];
}

export function passedIn(run: TestRun): string[] {
  return testsOf(run).flatMap(({ id, outcome }) => (passes(outcome) ? id : []));
}

/** The project's own suite, in a fresh sandbox. */
export function runSuite(
  environment: Environment,
  request: TestRequest,
  args?: readonly string[],
): Promise<TestRun> {
  const { command, suite } = environment.task.runner;
  return withTestSandbox(environment, request, (sandbox) =>
    sandbox.run({ command, args: args ?? suite, timeoutMs: request.timeoutMs }),
  );
}
