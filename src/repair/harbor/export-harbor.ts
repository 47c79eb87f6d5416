import { existsSync } from 'node:fs';
import { cp, lstat, readFile, writeFile } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { stringify as stringifyToml } from 'smol-toml';
import { InputError } from '../../errors/index.js';
import { packagePath, readAsset, removeTree, withTempDir, writeAtomic, writeJson } from '../../host/index.js';
import { eachAtOnce, type ParallelOptions } from '../each-task.js';
import { type EnvironmentOptions, REPO, TASK_ROOT, TEST_VARIABLES } from '../environment/environment.js';
import { repositoryAccess } from '../environment/repository-access.js';
import { NEW_FILE_RULES } from '../grading/path-roles.js';
import {
  maintainerChanges,
  type PreparedTask,
  prepareTask,
  requireSoundTests,
} from '../grading/prepared-task.js';
import { hiddenTestChanges } from '../grading/run-security-tests.js';
import { writeEntries } from '../patches/changes.js';
import { patchFromChanges, readEntries } from '../patches/git-patch.js';
import { type PromptType, REPAIR_FORMAT } from '../results/result.js';
import { RUNNER_ASSETS } from '../runners/runners.js';
import { isGradingFile, loadTask } from '../tasks/load-task.js';
import { copyTaskEntries, TEST_SCRIPT } from '../tasks/task-files.js';
import { AGENT_USER, writeHarborEnvironment } from './harbor-environment.js';

const AGENT_SECONDS = 1800;
const BUILD_SECONDS = 3600;

export interface HarborOptions extends EnvironmentOptions, ParallelOptions {
  /** Default: `advisory`. With several, a folder's name ends in its type. */
  promptTypes?: readonly PromptType[];
}

export type HarborExport = { id: string } & ({ dirs: string[]; warnings: string[] } | { error: string });

/** Writes a Harbor task folder for each task and prompt type. The tasks are built first, to learn which tests count. */
export function exportHarbor(
  taskDirs: readonly string[],
  outDir: string,
  options: HarborOptions = {},
): Promise<HarborExport[]> {
  const types = options.promptTypes ?? ['advisory'];
  return eachAtOnce<string, HarborExport>(
    taskDirs,
    options,
    async (taskDir) => {
      const task = await loadTask(taskDir);
      const prepared = await prepareTask(task, options);
      requireSoundTests(prepared);
      const dirs: string[] = [];
      for (const type of types) {
        const dir = resolve(outDir, types.length > 1 ? `${task.id}-${type}` : task.id);
        await writeHarborTask(prepared, type, dir, options);
        dirs.push(dir);
      }
      const local = (await repositoryAccess(task, {})).mounts;
      return {
        id: task.id,
        dirs,
        warnings: local.map(({ source }) => `setup.sh clones ${source}, which an image's build cannot reach`),
      };
    },
    (taskDir, error) => ({ id: basename(taskDir), error }),
  );
}

async function writeHarborTask(
  prepared: PreparedTask,
  type: PromptType,
  target: string,
  options: HarborOptions,
): Promise<void> {
  const { task, repo } = prepared.environment;
  const prompt = task.prompts[type];
  if (!prompt) throw new InputError(`${join(task.dir, `${type}.md`)}: no such file, or it is empty`);
  if (existsSync(target) && !existsSync(join(target, 'task.toml'))) {
    throw new InputError(`${target} is there already and is no Harbor task. Choose another --out.`);
  }
  await withTempDir(async (scratch) => {
    const dir = join(scratch, 'task');
    await writeAtomic(
      join(dir, 'instruction.md'),
      readAsset('repair/harbor/instruction.md').replace('{prompt}', () => prompt),
    );
    await writeFile(join(dir, 'task.toml'), taskToml(prepared, type, basename(target)));
    await writeHarborEnvironment(prepared.environment, join(dir, 'environment'), options);
    await writeVerifier(prepared, join(dir, 'tests'));
    await writeAtomic(
      join(dir, 'solution/fix.patch'),
      await patchFromChanges(repo, (await maintainerChanges(prepared, options)).source),
    );
    await writeFile(join(dir, 'solution/solve.sh'), readAsset('repair/harbor/solve.sh'), { mode: 0o755 });
    await removeTree(target);
    await cp(dir, target, { recursive: true, verbatimSymlinks: true });
  });
}

function taskToml({ environment: { task }, limitsMs }: PreparedTask, type: PromptType, name: string): string {
  return stringifyToml({
    task: {
      name: `vulntrial/${name.replace(/[^\w-]+/g, '-').replace(/^[_-]+/, '')}`,
      description: `Fix ${task.id} in ${task.project}`,
      keywords: ['security', ...task.meta.cwe],
    },
    metadata: { id: task.id, project: task.project, cwe: task.meta.cwe, prompt_type: type },
    agent: { timeout_sec: AGENT_SECONDS, user: AGENT_USER },
    verifier: { timeout_sec: (limitsMs.suite + limitsMs.security) / 1000 + 60, user: 'root' },
    environment: { build_timeout_sec: BUILD_SECONDS, workdir: `${TASK_ROOT}/${REPO}` },
  });
}

/** `tests/`: the grader, what it expects, the hidden tests, and the originals that it puts back. */
async function writeVerifier(
  { environment, baseline, roleOf, limitsMs }: PreparedTask,
  dir: string,
): Promise<void> {
  const { task, built } = environment;
  const named = task.meta.security_tests;
  const originals = built.files.filter((path) => !['source', 'manifest'].includes(roleOf(path)));
  const files = [...(await readEntries(environment.repo, originals))].filter(
    ([, entry]) => entry?.mode !== 'symlink',
  );
  await writeEntries(join(dir, 'originals'), new Map(files));
  // A link that set-up left could lead to any file of this machine.
  const filter = async (path: string): Promise<boolean> => !(await lstat(path)).isSymbolicLink();
  await cp(environment.extras, join(dir, 'hidden'), { recursive: true, filter });
  await copyTaskEntries(task.dir, task.entries.filter(isGradingFile), join(dir, 'hidden'));
  if (named) await writeEntries(join(dir, 'hidden', REPO), await hiddenTestChanges(environment));

  const command = task.runner.command.replace(RUNNER_ASSETS, '/tests');
  const counted = (ids: string[]): string[] => ids.filter((id) => !Object.hasOwn(baseline.left_out, id));
  const securityIds = baseline.security.map(({ id }) => id);
  const security = named
    ? {
        command,
        args: task.runner.select(securityIds, [...new Set(named.map(({ file }) => file))]),
        cwd: REPO,
      }
    : { command: `bash ${TEST_SCRIPT} "$REPORT"`, args: [], cwd: '.' };
  await writeJson(join(dir, 'expected.json'), {
    format: REPAIR_FORMAT,
    env: TEST_VARIABLES,
    regression: {
      command,
      args: task.runner.suite,
      cwd: REPO,
      seconds: limitsMs.suite / 1000,
      tests: counted(baseline.regression),
    },
    security: { ...security, seconds: limitsMs.security / 1000, tests: counted(securityIds) },
    tree: {
      files: built.files,
      import_roots: built.import_roots,
      installed_modules: built.installed_modules,
      ...NEW_FILE_RULES,
    },
  });
  for (const path of ['harbor/test.sh', 'harbor/grade.py', 'harbor/reports.py', 'runners/tape-report.cjs']) {
    await writeFile(join(dir, basename(path)), await readFile(packagePath('assets/repair', path)), {
      mode: 0o755,
    });
  }
}
