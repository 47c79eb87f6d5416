import { existsSync } from 'node:fs';
import { cp, lstat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { packagePath, readAsset, writeJson } from '../../host/index.js';
import { environmentPaths } from '../environment/environment.js';
import type { PreparedTask } from '../grading/prepared-task.js';
import { isGradingFile } from '../tasks/load-task.js';
import { copyTaskEntries, SETUP_SCRIPT } from '../tasks/task-files.js';
import { twinsOfSuite, twinsOfTask } from '../twins/twins-of-task.js';
import { type Measured, VERIFIER_FILES } from './verifier-files.js';

const RUNNER_FILES = 'assets/ecosystems';
/** The security tests run up to twice, and their twins up to four times, each with twice the limit. */
const SECURITY_LIMITS = 10;
/** The suite runs once, and its twins up to four times. */
const SUITE_LIMITS = 5;
const COPYING_SECONDS = 300;

export function verifierSeconds({ suite, security }: PreparedTask['limitsMs']): number {
  return (SUITE_LIMITS * suite + SECURITY_LIMITS * security) / 1000 + COPYING_SECONDS;
}

/** Harbor's `tests/`: this package's own grader, and all that it reads. The fix stays out, since a patch could load it. */
export async function writeVerifier(prepared: PreparedTask, dir: string): Promise<void> {
  const { environment, roleOf: _, ...facts } = prepared;
  const { task, built } = environment;
  const measured: Measured = {
    ...facts,
    built,
    twins: await twinsOfTask(environment),
    suiteTwins: await twinsOfSuite(prepared),
  };
  await writeJson(join(dir, VERIFIER_FILES.measured), measured);

  // The locate prompt can say that a file among the tests is source.
  const names = task.entries.filter(
    (name) => isGradingFile(name) || [SETUP_SCRIPT, 'locate.md'].includes(name),
  );
  await copyTaskEntries(task.dir, names, join(dir, VERIFIER_FILES.task));
  const shipped = environmentPaths(join(dir, VERIFIER_FILES.environment));
  // A link that set-up left could lead to any file of this machine.
  const filter = async (path: string): Promise<boolean> => !(await lstat(path)).isSymbolicLink();
  await cp(environment.extras, shipped.extras, { recursive: true, filter });
  if (existsSync(environment.hiddenTestsPatch))
    await cp(environment.hiddenTestsPatch, shipped.hiddenTestsPatch);

  await cp(packagePath('dist/repair/harbor/verifier.bundle.mjs'), join(dir, VERIFIER_FILES.program));
  await cp(packagePath(RUNNER_FILES), join(dir, RUNNER_FILES), { recursive: true });
  await writeFile(join(dir, 'test.sh'), readAsset('repair/harbor/test.sh'), { mode: 0o755 });
}
