// The program that an exported task's `tests/test.sh` starts. The build bundles it with the grader.
import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { programOutput, writeJson } from '../../host/index.js';
import { environmentPaths, REPO, TASK_ROOT } from '../environment/environment.js';
import { rolesIn } from '../grading/baseline.js';
import { gradeChanges } from '../grading/grade.js';
import { type Changes, type FileEntry, listTree, readEntry, sameEntry } from '../patches/changes.js';
import { loadTask } from '../tasks/load-task.js';
import { inPlaceBackend } from './in-place-backend.js';
import { type Measured, VERIFIER_FILES } from './verifier-files.js';

const TESTS = '/tests';
const LOGS = '/logs/verifier';
/** Only root can enter it. The image has the untouched task in its `tree/`. */
const HOME = '/opt/vulntrial';

async function changesBetween(before: string, after: string): Promise<Changes> {
  const changes = new Map<string, FileEntry | null>();
  for (const path of new Set([...(await listTree(before)), ...(await listTree(after))])) {
    const entry = await readEntry(after, path);
    if (!sameEntry(await readEntry(before, path), entry)) changes.set(path, entry);
  }
  return changes;
}

const { built, ...facts }: Measured = JSON.parse(
  await readFile(join(TESTS, VERIFIER_FILES.measured), 'utf8'),
);
const { extras, hiddenTestsPatch } = environmentPaths(join(TESTS, VERIFIER_FILES.environment));
const { TASK_PATH, VULNTRIAL_CACHE: _, ...variables } = process.env;
const environment = {
  ...environmentPaths(HOME),
  extras,
  hiddenTestsPatch,
  built,
  task: await loadTask(join(TESTS, VERIFIER_FILES.task)),
  backend: inPlaceBackend({ ...variables, PATH: TASK_PATH }),
};

// Grading overwrites the task's folder, so the agent's work waits elsewhere.
process.chdir('/');
const submitted = join(HOME, 'submitted');
await programOutput('cp', ['-a', TASK_ROOT, submitted]);
const changes = await changesBetween(environment.repo, join(submitted, REPO));
try {
  const { result, grading } = await gradeChanges(
    { ...facts, environment, roleOf: rolesIn(environment, facts.baseline) },
    changes,
    { stop: 'silent', turns: 0, agent_ms: 0, confined: false },
  );
  const { failure, tampering } = result;
  await writeJson(join(LOGS, 'grading.json'), { ...grading, failure, tampering });
  // Harbor prefers this file, and the tests may have been able to write it.
  await rm(join(LOGS, 'reward.json'), { force: true });
  await writeFile(join(LOGS, 'reward.txt'), `${Number(result.solved)}\n`);
} finally {
  await programOutput('cp', ['-a', `${submitted}/.`, TASK_ROOT]);
  await rm(submitted, { recursive: true });
}
