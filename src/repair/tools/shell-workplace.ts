import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { quote, join as shellWords } from 'shlex';
import type { Workplace } from '../../agents/index.js';
import { REPORT_VARIABLES } from '../../ecosystems/index.js';
import { fillTemplate } from '../../host/index.js';
import { REPO, TASK_ROOT } from '../environment/environment.js';
import { programsForTests } from '../environment/hidden-packages.js';
import { assetsMount } from '../environment/run-setup.js';
import { TEST_PATH, TEST_VARIABLES } from '../environment/task-layout.js';
import { changesInRepo } from '../environment/test-sandbox.js';
import type { PreparedTask } from '../grading/prepared-task.js';
import { keepWrites } from './keep-writes.js';
import type { WorkingTree } from './working-tree.js';

const COMMANDS_PATH = '/.vulntrial-commands';

/**
 * For an agent with a shell: what the project's own tests get, and so neither the hidden tests nor the
 * fix. What the agent leaves in the repository goes into `tree`. `dir` is an empty folder.
 */
export async function shellWorkplace(
  { environment, roleOf }: PreparedTask,
  tree: WorkingTree,
  dir: string,
): Promise<Workplace> {
  const { runner } = environment.task;
  const repo = `${TASK_ROOT}/${REPO}`;
  const values = { repo, suite: shellWords([...runner.suite]), command: quote(runner.command) };
  await writeFile(join(dir, 'run-tests'), fillTemplate('repair/run-tests.sh', values), { mode: 0o755 });
  return {
    backend: environment.backend,
    spec: {
      mounts: [
        { source: environment.tree, target: TASK_ROOT, mode: 'overlay' },
        { source: dir, target: COMMANDS_PATH, mode: 'read-only' },
        assetsMount(),
      ],
      workdir: repo,
      env: { ...TEST_VARIABLES, ...REPORT_VARIABLES },
      ...(await programsForTests(environment)),
      image: environment.built.image,
    },
    path: `${COMMANDS_PATH}:${TEST_PATH}`,
    async collect(sandbox) {
      const own = new Set(environment.built.files);
      // A diff has room for only so many files, and a build's output must not crowd out the fix.
      const rank = (path: string): number => (own.has(path) ? 0 : path.split('/').length);
      const changes = (await changesInRepo(sandbox)).toSorted((a, b) => rank(a.path) - rank(b.path));
      await keepWrites(tree, changes, roleOf);
    },
  };
}
