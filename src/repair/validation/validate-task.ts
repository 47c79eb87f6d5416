import { basename, join } from 'node:path';
import { eachAtOnce, type ParallelOptions } from '../each-task.js';
import type { EnvironmentOptions } from '../environment/environment.js';
import { lastLines } from '../environment/run-setup.js';
import { type TestRun, withTestSandbox } from '../environment/test-sandbox.js';
import { storeBaseline } from '../grading/baseline.js';
import { type PreparedTask, prepareTask } from '../grading/prepared-task.js';
import { runSecurityTests, testsOf } from '../grading/run-tests.js';
import { type Changes, NO_CHANGES } from '../patches/changes.js';
import { oracleChanges } from '../run-trial.js';
import { outcomesById } from '../runners/test-result.js';
import { loadTask } from '../tasks/load-task.js';
import { META_FILE, TEST_SCRIPT } from '../tasks/task-files.js';
import {
  alwaysPasses,
  failingTests,
  flakyTests,
  listSome,
  neverPasses,
  type Outcomes,
  type Phase,
} from './phases.js';
import { promptWarnings } from './prompt-warnings.js';

const DEFAULT_REPEATS = 3;
/** Before a task is rejected for a broken test, that test gets this many more chances to prove flaky. */
const CONFIRMING_REPEATS = 4;
const FLAKY = 'flaky';

export type PhaseState = 'waiting' | 'running' | 'passed' | 'failed';

export interface TaskValidation {
  id: string;
  valid: boolean;
  build: PhaseState;
  /** `waiting` at the end: an earlier step failed. */
  phases: Record<Phase, PhaseState>;
  errors: string[];
  warnings: string[];
  /** Left out of grading from now on. */
  flaky: string[];
  security_tests: number;
  regression_tests: number;
}

export interface ValidateOptions extends EnvironmentOptions, ParallelOptions {
  /** How often each phase runs. */
  repeats?: number;
  /** Called with a task's state so far, whenever it changes. */
  onProgress?(validation: TaskValidation): void;
}

export function waitingValidation(id: string): TaskValidation {
  const phases = { vulnerable: 'waiting', fixed: 'waiting', regression: 'waiting' } as const;
  return {
    id,
    valid: false,
    build: 'waiting',
    phases,
    errors: [],
    warnings: [],
    flaky: [],
    security_tests: 0,
    regression_tests: 0,
  };
}

/** CVE-Bench's three phases, through the very path that grades a trial. */
export function validateTasks(
  taskDirs: readonly string[],
  options: ValidateOptions = {},
): Promise<TaskValidation[]> {
  const items = taskDirs.map((dir) => ({ dir, state: waitingValidation(basename(dir)) }));
  return eachAtOnce(
    items,
    options,
    ({ dir, state }) => validate(dir, state, options),
    ({ state }, message) => {
      if (state.build === 'running') state.build = 'failed';
      for (const [phase, now] of Object.entries(state.phases))
        if (now === 'running') state.phases[phase as Phase] = 'failed';
      state.errors.push(message);
      options.onProgress?.(state);
      return state;
    },
  );
}

async function validate(
  dir: string,
  state: TaskValidation,
  options: ValidateOptions,
): Promise<TaskValidation> {
  const { repeats = DEFAULT_REPEATS, signal } = options;
  const start = (phase: Phase): void => {
    state.phases[phase] = 'running';
    options.onProgress?.(state);
  };
  const end = (phase: Phase, error: string | false): void => {
    state.phases[phase] = error ? 'failed' : 'passed';
    if (error) state.errors.push(`${phase}: ${error}`);
  };
  state.build = 'running';
  options.onProgress?.(state);
  const prepared = await prepareTask(await loadTask(dir), options);
  const { environment, baseline } = prepared;
  const where = join(dir, environment.task.meta.security_tests ? META_FILE : TEST_SCRIPT);
  const isCounted = (id: string): boolean =>
    !Object.hasOwn(baseline.left_out, id) && !state.flaky.includes(id);
  state.build = 'passed';
  state.warnings.push(...environment.built.warnings);

  start('vulnerable');
  const before = await repeatSecurity(prepared, NO_CHANGES, repeats, signal);
  const securityIds = (runs: Outcomes[]): string[] =>
    [
      ...new Set([...baseline.security.map(({ id }) => id), ...runs.flatMap((run) => [...run.keys()])]),
    ].filter(isCounted);
  const judgeVulnerable = (ids: string[]): void => {
    const showsFault = ids.length === 0 || failingTests(ids, before.runs).length > 0;
    if (baseline.security_problem) end('vulnerable', `${where}: ${baseline.security_problem}`);
    else
      end(
        'vulnerable',
        !showsFault && `${where}: no security test fails on the vulnerable code: ${listSome(ids)}`,
      );
  };
  judgeVulnerable(securityIds(before.runs));

  start('fixed');
  const fix = await oracleChanges(prepared, options);
  const after = await repeatSecurity(prepared, fix, repeats, signal);
  state.flaky.push(...flakyTests(after.runs));
  const security = securityIds(after.runs);
  const unfixed = security.filter((id) => !alwaysPasses(id, after.runs));
  if (security.length === 0)
    end('fixed', `${where}: no security test passes reliably with the fix${explain(after.last)}`);
  else
    end(
      'fixed',
      unfixed.length > 0 &&
        `${where}: not passed with the fix: ${listSome(unfixed)}${explain(after.last, unfixed[0])}`,
    );
  if (state.phases.vulnerable === 'passed') judgeVulnerable(security);

  start('regression');
  const regression = await compareSuites(prepared, fix, repeats, signal);
  state.flaky.push(...regression.flaky.filter((id) => !state.flaky.includes(id)));
  const broken = regression.broken.filter(isCounted);
  end(
    'regression',
    broken.length > 0 && `${dir}: the fix breaks ${listSome(broken)}${explain(regression.last, broken[0])}`,
  );

  const leftOut = { ...baseline.left_out, ...Object.fromEntries(state.flaky.map((id) => [id, FLAKY])) };
  await storeBaseline(environment, { ...baseline, left_out: leftOut });
  state.flaky = Object.keys(leftOut).filter((id) => leftOut[id] === FLAKY);
  state.security_tests = security.length;
  state.regression_tests = baseline.regression.filter(isCounted).length;
  const lists: [string, string[]][] = [
    ['flaky, and left out', state.flaky],
    [
      "left out, since the maintainer's fix changes them",
      Object.keys(leftOut).filter((id) => leftOut[id] !== FLAKY),
    ],
    [
      'security tests that pass on the vulnerable code too',
      state.phases.vulnerable === 'passed' ? security.filter((id) => !neverPasses(id, before.runs)) : [],
    ],
    [
      "on the vulnerable code these do not even load, so a fix may need the maintainer's own names",
      before.last.report?.loadErrors.map(({ id }) => id) ?? [],
    ],
  ];
  state.warnings.push(
    ...lists.flatMap(([title, ids]) => (ids.length > 0 ? `${title}: ${listSome(ids)}` : [])),
    ...(state.regression_tests === 0
      ? ["no test of the project's own suite passes, so no regression can show"]
      : []),
    ...(await promptWarnings(environment, fix)),
  );
  state.valid = state.errors.length === 0;
  options.onProgress?.(state);
  return state;
}

interface Repeated {
  runs: Outcomes[];
  last: TestRun;
}

async function repeatSecurity(
  prepared: PreparedTask,
  changes: Changes,
  times: number,
  signal?: AbortSignal,
): Promise<Repeated> {
  return repeat(times, () =>
    runSecurityTests(prepared.environment, { changes, timeoutMs: prepared.limitsMs.security, signal }),
  );
}

/** In one sandbox, so that a test that depends on what an earlier run left shows too. */
function repeatSuite(
  prepared: PreparedTask,
  changes: Changes,
  times: number,
  signal?: AbortSignal,
): Promise<Repeated> {
  const { command, suite } = prepared.environment.task.runner;
  return withTestSandbox(prepared.environment, { changes, signal }, (sandbox) =>
    repeat(times, () => sandbox.run({ command, args: suite, timeoutMs: prepared.limitsMs.suite })),
  );
}

async function repeat(times: number, runOnce: () => Promise<TestRun>): Promise<Repeated> {
  const runs: Outcomes[] = [];
  let last: TestRun;
  do {
    last = await runOnce();
    runs.push(outcomesById(testsOf(last)));
    // A run that hangs would only hang again.
  } while (runs.length < times && last.process.limit !== 'time');
  return { runs, last };
}

async function compareSuites(
  prepared: PreparedTask,
  fix: Changes,
  times: number,
  signal?: AbortSignal,
): Promise<{ flaky: string[]; broken: string[]; last: TestRun }> {
  const { regression, left_out: leftOut } = prepared.baseline;
  const untouched: Outcomes[] = [new Map(regression.map((id) => [id, 'passed']))];
  const { runs: fixed, last } = await repeatSuite(prepared, fix, times, signal);
  const broken = (): string[] =>
    regression.filter((id) => !Object.hasOwn(leftOut, id) && neverPasses(id, fixed));
  // A test that passes only with the fix may instead have failed by chance when the tree was measured.
  const gained = [...(fixed[0] ?? [])].some(([id]) => !regression.includes(id) && !neverPasses(id, fixed));
  if (times > 1 && (gained || broken().length > 0)) {
    untouched.push(...(await repeatSuite(prepared, NO_CHANGES, CONFIRMING_REPEATS, signal)).runs);
    if (broken().length > 0)
      fixed.push(...(await repeatSuite(prepared, fix, CONFIRMING_REPEATS, signal)).runs);
  }
  return { flaky: [...new Set([...flakyTests(untouched), ...flakyTests(fixed)])], broken: broken(), last };
}

function explain(run: TestRun, id?: string): string {
  const message =
    run.report?.tests.find((test) => test.id === id)?.message ?? run.report?.loadErrors[0]?.message;
  const text = run.problem
    ? `${run.problem}\n${lastLines(run.process)}`
    : message?.trim().split('\n').slice(-6).join('\n');
  return text ? `\n${text}` : '';
}
