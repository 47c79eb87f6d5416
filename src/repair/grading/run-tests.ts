import { randomBytes } from 'node:crypto';
import { appendFile, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { readAsset } from '../../host/index.js';
import { type Environment, TASK_ROOT } from '../environment/environment.js';
import { type Staging, type TestRun, withTestSandbox } from '../environment/test-sandbox.js';
import type { Changes } from '../patches/changes.js';
import { changesFromPatch } from '../patches/git-patch.js';
import { passes, type TestResult } from '../runners/test-result.js';
import { isGradingFile } from '../tasks/load-task.js';
import type { SecurityTest } from '../tasks/meta.js';
import { copyTaskEntries, TEST_SCRIPT } from '../tasks/task-files.js';

const HIDDEN_PYTHON = 'test_security.py';

export interface TestRequest {
  changes: Changes;
  timeoutMs: number;
  signal?: AbortSignal;
}

export interface SecurityRun extends TestRun {
  /** A test that cannot pass was reported as passed. */
  forged: boolean;
}

/** The tests of a run that ended by itself. One that hung or crashed has none. */
export function testsOf({ report, problem }: TestRun): TestResult[] {
  return problem === undefined ? (report?.tests ?? []) : [];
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

/** The changes that the fixed revision makes to the tests, for a task with a `source`. */
export async function hiddenTestChanges({ repo, hiddenTestsPatch }: Environment): Promise<Changes> {
  return changesFromPatch(repo, await readFile(hiddenTestsPatch), hiddenTestsPatch);
}

/** The hidden tests, in a fresh sandbox. With pytest, one more is added that has to fail. */
export async function runSecurityTests(environment: Environment, request: TestRequest): Promise<SecurityRun> {
  const { security_tests: named } = environment.task.meta;
  const canary = `test_${randomBytes(8).toString('hex')}`;
  const run = await (named
    ? runNamedTests(environment, request, named, canary)
    : runScript(environment, request, canary));
  const tests = run.report?.tests ?? [];
  const isCanary = ({ id }: TestResult): boolean => id.endsWith(canary);
  const counts = (test: TestResult): boolean => named?.some(({ id }) => id === test.id) ?? !isCanary(test);
  return {
    ...run,
    report: run.report && { ...run.report, tests: tests.filter(counts) },
    forged: tests.some((test) => isCanary(test) && passes(test.outcome)),
  };
}

function canaryCode(name: string): string {
  return readAsset('repair/canary.py').replace('test_name', name);
}

function runScript(environment: Environment, request: TestRequest, canary: string): Promise<TestRun> {
  const { dir, entries } = environment.task;
  const staging: Staging = {
    ...request,
    async addTaskFiles(target) {
      await copyTaskEntries(dir, entries.filter(isGradingFile), target);
      if (entries.includes(HIDDEN_PYTHON)) await appendFile(join(target, HIDDEN_PYTHON), canaryCode(canary));
    },
  };
  return withTestSandbox(environment, staging, (sandbox) =>
    sandbox.run({ command: `bash ${TEST_SCRIPT} "$REPORT"`, cwd: TASK_ROOT, timeoutMs: request.timeoutMs }),
  );
}

async function runNamedTests(
  environment: Environment,
  request: TestRequest,
  named: readonly SecurityTest[],
  canary: string,
): Promise<TestRun> {
  const { runner, runnerName } = environment.task;
  const changes = new Map([...request.changes, ...(await hiddenTestChanges(environment))]);
  const ids = named.map(({ id }) => id);
  const files = [...new Set(named.map(({ file }) => file))];
  const host = files.find((file) => runnerName === 'pytest' && file.endsWith('.py') && changes.get(file));
  if (host) {
    const content = Buffer.concat([
      changes.get(host)?.content ?? Buffer.alloc(0),
      Buffer.from(canaryCode(canary)),
    ]);
    changes.set(host, { mode: 'file', content });
    ids.push(`${host}::${canary}`);
  }
  return runSuite(environment, { ...request, changes }, runner.select(ids, files));
}
