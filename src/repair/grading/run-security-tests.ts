import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { TestResult } from '../../ecosystems/index.js';
import { namesTest } from '../../ecosystems/index.js';
import { type Environment, TASK_ROOT } from '../environment/environment.js';
import type { TestRequest } from '../environment/test-sandbox.js';
import { runTests, type TestRun } from '../environment/test-sandbox.js';
import type { Changes } from '../patches/changes.js';
import { changesFromPatch } from '../patches/git-patch.js';
import { withTests } from '../patches/with-tests.js';
import { isGradingFile, type RepairTask } from '../tasks/load-task.js';
import { ownTestFiles } from '../tasks/own-tests.js';
import { copyTaskEntries, TEST_SCRIPT } from '../tasks/task-files.js';

/** For a task with a `source`: the changes that the fixed revision makes to the tests, and the task's own. */
export async function hiddenTestChanges({ task, repo, hiddenTestsPatch }: Environment): Promise<Changes> {
  const maintainers = await changesFromPatch(repo, await readFile(hiddenTestsPatch), hiddenTestsPatch);
  return new Map([...maintainers, ...(await ownTestFiles(task))]);
}

/** The hidden tests, in a fresh sandbox. Of named tests' files, the report keeps only those tests. */
export async function runSecurityTests(environment: Environment, request: TestRequest): Promise<TestRun> {
  const named = environment.task.meta.security_tests;
  const counts = (test: TestResult): boolean => named?.some(({ id }) => namesTest(id, test.id)) ?? true;
  const run = await runTests(environment, await forHiddenTests(environment, request));
  return { ...run, report: run.report && { ...run.report, tests: run.report.tests.filter(counts) } };
}

/**
 * The request that runs the hidden tests, with some of their files replaced. A path of `replaced`
 * starts in the repository for named tests, and in the task's folder for a script.
 */
export async function forHiddenTests(
  environment: Environment,
  request: TestRequest,
  replaced: Record<string, string> = {},
): Promise<TestRequest> {
  const { task } = environment;
  const named = task.meta.security_tests;
  if (!named) return { ...request, ...testScript(task, replaced) };
  const changes = new Map(withTests(request.changes, await hiddenTestChanges(environment)));
  for (const [path, text] of Object.entries(replaced)) {
    changes.set(path, { mode: changes.get(path)?.mode ?? 'file', content: Buffer.from(text) });
  }
  const ids = named.map(({ id }) => id);
  const files = [...new Set(named.map(({ file }) => file))];
  return { ...request, changes, args: task.runner.select(ids, files) };
}

export function testScript(task: RepairTask, replaced: Record<string, string> = {}): Partial<TestRequest> {
  async function addTaskFiles(target: string): Promise<void> {
    await copyTaskEntries(task.dir, task.entries.filter(isGradingFile), target);
    for (const [path, text] of Object.entries(replaced)) await writeFile(join(target, path), text);
  }
  return { command: `bash ${TEST_SCRIPT} "$REPORT"`, cwd: TASK_ROOT, addTaskFiles };
}
