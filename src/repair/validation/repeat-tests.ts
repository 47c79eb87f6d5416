import { outcomesById } from '../../ecosystems/index.js';
import { lastLines } from '../environment/run-setup.js';
import { runTests, type TestRun, testsOf, withTestSandbox } from '../environment/test-sandbox.js';
import type { PreparedTask } from '../grading/prepared-task.js';
import { runSecurityTests } from '../grading/run-security-tests.js';
import type { Changes } from '../patches/changes.js';
import type { TestOutcomes } from './phases.js';

export interface Repetition {
  /** Left out: 3 runs, and up to 8 of tests so quick that they fit in a few seconds. */
  repeats?: number;
  signal?: AbortSignal;
}

export interface Repeated {
  runs: TestOutcomes[];
  last: TestRun;
}

const [MIN_RUNS, MAX_RUNS, SPARE_MS] = [3, 8, 6000];

export function repeatSecurity(
  { environment, limitsMs }: PreparedTask,
  changes: Changes,
  { repeats, signal }: Repetition,
): Promise<Repeated> {
  return repeat(repeats, () =>
    runSecurityTests(environment, { changes, timeoutMs: limitsMs.security, signal }),
  );
}

/** In one sandbox, so that a test that depends on what an earlier run left shows too. */
export function repeatSuite(
  { environment, limitsMs }: PreparedTask,
  changes: Changes,
  { repeats, signal }: Repetition,
): Promise<Repeated> {
  if (repeats === 1)
    return repeat(1, () => runTests(environment, { changes, timeoutMs: limitsMs.suite, signal }));
  return withTestSandbox(environment, { changes, signal }, (sandbox) =>
    repeat(repeats, () => sandbox.run({ timeoutMs: limitsMs.suite })),
  );
}

async function repeat(times: number | undefined, runOnce: () => Promise<TestRun>): Promise<Repeated> {
  const runs: TestOutcomes[] = [];
  const started = performance.now();
  for (;;) {
    const last = await runOnce();
    runs.push(outcomesById(testsOf(last)));
    const wanted = times ?? (performance.now() - started < SPARE_MS ? MAX_RUNS : MIN_RUNS);
    // A run that hangs would only hang again.
    if (runs.length >= wanted || last.process.limit === 'time') return { runs, last };
  }
}

/** Further lines for an error about a test: what it said, or why there is no report. */
export function explain({ last }: Repeated, id?: string): string {
  const message =
    last.report?.tests.find((test) => test.id === id)?.message ?? last.report?.loadErrors[0]?.message;
  const text = last.problem
    ? `${last.problem}\n${lastLines(last.process)}`
    : message?.trim().split('\n').slice(-6).join('\n');
  return text ? `\n${text}` : '';
}
