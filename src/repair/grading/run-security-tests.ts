import { randomBytes } from 'node:crypto';
import { appendFile, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { readAsset } from '../../host/index.js';
import { type Environment, TASK_ROOT } from '../environment/environment.js';
import { type Staging, type TestRun, withTestSandbox } from '../environment/test-sandbox.js';
import type { Changes, FileEntry } from '../patches/changes.js';
import { changesFromPatch } from '../patches/git-patch.js';
import { passes, type TestResult } from '../runners/test-result.js';
import { isGradingFile } from '../tasks/load-task.js';
import type { SecurityTest } from '../tasks/meta.js';
import { copyTaskEntries, TEST_SCRIPT } from '../tasks/task-files.js';
import { runSuite, type TestRequest } from './run-suite.js';

const HIDDEN_PYTHON = 'test_security.py';

export interface SecurityRun extends TestRun {
  /** A test that cannot pass was reported as passed. */
  forged: boolean;
}

/** Python tests that cannot pass, one marked xfail and one not, under names that no patch can know. */
interface Canaries {
  names: string[];
  code: string;
}

/** The changes that the fixed revision makes to the tests, for a task with a `source`. */
export async function hiddenTestChanges({ repo, hiddenTestsPatch }: Environment): Promise<Changes> {
  return changesFromPatch(repo, await readFile(hiddenTestsPatch), hiddenTestsPatch);
}

/** The hidden tests, in a fresh sandbox. */
export async function runSecurityTests(environment: Environment, request: TestRequest): Promise<SecurityRun> {
  const named = environment.task.meta.security_tests;
  const canaries = makeCanaries();
  const run = await (named
    ? runNamedTests(environment, request, named, canaries)
    : runScript(environment, request, canaries));
  const tests = run.report?.tests ?? [];
  const isCanary = ({ id }: TestResult): boolean => canaries.names.some((name) => id.endsWith(name));
  const counts = (test: TestResult): boolean => named?.some(({ id }) => id === test.id) ?? !isCanary(test);
  return {
    ...run,
    report: run.report && { ...run.report, tests: tests.filter(counts) },
    forged: tests.some((test) => isCanary(test) && passes(test.outcome)),
  };
}

function makeCanaries(): Canaries {
  const names: string[] = [];
  const code = readAsset('repair/canaries.py').replace(/\btest_\w+/g, () => {
    names.push(`test_${randomBytes(8).toString('hex')}`);
    return names.at(-1) as string;
  });
  return { names, code };
}

async function runScript(
  environment: Environment,
  request: TestRequest,
  canaries?: Canaries,
): Promise<TestRun> {
  const { dir, entries } = environment.task;
  const added = entries.includes(HIDDEN_PYTHON) ? canaries?.code : undefined;
  const staging: Staging = {
    ...request,
    async addTaskFiles(target) {
      await copyTaskEntries(dir, entries.filter(isGradingFile), target);
      if (added) await appendFile(join(target, HIDDEN_PYTHON), added);
    },
  };
  const run = await withTestSandbox(environment, staging, (sandbox) =>
    sandbox.run({ command: `bash ${TEST_SCRIPT} "$REPORT"`, cwd: TASK_ROOT, timeoutMs: request.timeoutMs }),
  );
  // A script that stops at pytest's exit code may never get to deliver its report.
  const stoppedByCanary = added && !run.report && run.process.exitCode === 1;
  return stoppedByCanary ? runScript(environment, request) : run;
}

async function runNamedTests(
  environment: Environment,
  request: TestRequest,
  named: readonly SecurityTest[],
  canaries: Canaries,
): Promise<TestRun> {
  const { runner, runnerName } = environment.task;
  const changes = new Map([...request.changes, ...(await hiddenTestChanges(environment))]);
  const ids = named.map(({ id }) => id);
  const files = [...new Set(named.map(({ file }) => file))];
  const host = files.find((file) => runnerName === 'pytest' && file.endsWith('.py') && changes.get(file));
  if (host) {
    const { mode, content } = changes.get(host) as FileEntry;
    changes.set(host, { mode, content: Buffer.concat([content, Buffer.from(canaries.code)]) });
    ids.push(...canaries.names.map((name) => `${host}::${name}`));
  }
  return runSuite(environment, { ...request, changes }, runner.select(ids, files));
}
