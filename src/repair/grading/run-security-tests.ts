import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { TestResult } from '../../ecosystems/index.js';
import { namesTest } from '../../ecosystems/index.js';
import { type Environment, TASK_ROOT } from '../environment/environment.js';
import {
  type Staging,
  type TestRun,
  type TestSandbox,
  withTestSandbox,
} from '../environment/test-sandbox.js';
import type { Changes } from '../patches/changes.js';
import { changesFromPatch } from '../patches/git-patch.js';
import { isGradingFile } from '../tasks/load-task.js';
import { copyTaskEntries, TEST_SCRIPT } from '../tasks/task-files.js';
import type { TestRequest } from './run-suite.js';

/** The changes that the fixed revision makes to the tests, for a task with a `source`. */
export async function hiddenTestChanges({ repo, hiddenTestsPatch }: Environment): Promise<Changes> {
  return changesFromPatch(repo, await readFile(hiddenTestsPatch), hiddenTestsPatch);
}

/** The hidden tests, in a fresh sandbox. Of named tests' files, the report keeps only those tests. */
export function runSecurityTests(environment: Environment, request: TestRequest): Promise<TestRun> {
  const named = environment.task.meta.security_tests;
  const counts = (test: TestResult): boolean => named?.some(({ id }) => namesTest(id, test.id)) ?? true;
  return withHiddenTests(environment, request, {}, async (run) => ({
    ...run,
    report: run.report && { ...run.report, tests: run.report.tests.filter(counts) },
  }));
}

/**
 * Runs the hidden tests with some of their files replaced, and keeps the sandbox open for `read`.
 * A path of `replaced` starts in the repository for named tests, and in the task's folder for a script.
 */
export async function withHiddenTests<Result>(
  environment: Environment,
  request: TestRequest,
  replaced: Record<string, string>,
  read: (run: TestRun, sandbox: TestSandbox) => Promise<Result>,
): Promise<Result> {
  const { dir, entries, meta, runner } = environment.task;
  const { timeoutMs } = request;
  if (meta.security_tests) {
    const changes = new Map([...request.changes, ...(await hiddenTestChanges(environment))]);
    for (const [path, text] of Object.entries(replaced)) {
      changes.set(path, { mode: changes.get(path)?.mode ?? 'file', content: Buffer.from(text) });
    }
    const ids = meta.security_tests.map(({ id }) => id);
    const args = runner.select(ids, [...new Set(meta.security_tests.map(({ file }) => file))]);
    return withTestSandbox(environment, { ...request, changes }, async (sandbox) =>
      read(await sandbox.run({ command: runner.command, args, timeoutMs }), sandbox),
    );
  }
  const staging: Staging = {
    ...request,
    async addTaskFiles(target) {
      await copyTaskEntries(dir, entries.filter(isGradingFile), target);
      for (const [path, text] of Object.entries(replaced)) await writeFile(join(target, path), text);
    },
  };
  const command = `bash ${TEST_SCRIPT} "$REPORT"`;
  return withTestSandbox(environment, staging, async (sandbox) =>
    read(await sandbox.run({ command, cwd: TASK_ROOT, timeoutMs }), sandbox),
  );
}
