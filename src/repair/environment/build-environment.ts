import { cp, mkdir, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { toolchainsFor } from '../../ecosystems/index.js';
import { errorCode, errorMessage, InputError, SetupError } from '../../errors/index.js';
import { REPAIR_FORMAT } from '../../formats/index.js';
import { programOutput, removeTree, withTempDir, writeJson } from '../../host/index.js';
import { clientTokens, type SandboxBackend, selectBackend } from '../../sandbox/index.js';
import { type Changes, listTree, NO_CHANGES } from '../patches/changes.js';
import { patchFromChanges } from '../patches/git-patch.js';
import type { RepairTask } from '../tasks/load-task.js';
import { copyTaskEntries, DOCKERFILE } from '../tasks/task-files.js';
import { listSome } from '../validation/phases.js';
import { answersOf } from './answers.js';
import {
  type Environment,
  type EnvironmentOptions,
  type EnvironmentPaths,
  type EnvironmentRecord,
  environmentDir,
  environmentPaths,
  REPO,
  readEnvironment,
} from './environment.js';
import { fixAtHand } from './maintainer-fix.js';
import { openTaskFix, splitFix } from './revisions.js';
import { runSetup } from './run-setup.js';
import { scrubExtras, scrubTree } from './scrub.js';
import { separateTree } from './separate-tree.js';
import { strikeTokens } from './strike-tokens.js';
import { buildTaskImage } from './task-image.js';

export interface BuildOptions extends EnvironmentOptions {
  /** Builds again what the cache holds. */
  force?: boolean;
  signal?: AbortSignal;
}

/** The task's environment from the cache, built first if need be. */
export async function openEnvironment(
  task: RepairTask,
  options: BuildOptions,
): Promise<Environment & { cached: boolean }> {
  const backend = await selectBackend(options.sandbox);
  const dir = environmentDir(task, backend, options.sandbox);
  const cached = options.force ? undefined : await readEnvironment(task, backend, dir);
  if (cached) return { ...cached, cached: true };
  if (options.skipBuild) {
    throw new InputError(
      `${task.dir}: not built for ${backend.name}, or changed since. Run \`vulntrial repair build\`, or leave out --skip-build.`,
    );
  }
  return withTempDir(async (scratch) => {
    const paths = environmentPaths(join(scratch, 'new'));
    const built = await build(task, backend, paths, options).catch((cause) => {
      // A program that one task lacks, such as Go, must not stop the others.
      throw cause instanceof SetupError ? new InputError(`${task.dir}: ${cause.message}`, { cause }) : cause;
    });
    await writeJson(paths.record, built);
    await mkdir(dirname(dir), { recursive: true });
    // Another process may have built the same meanwhile, and be using it.
    const other = options.force ? undefined : await readEnvironment(task, backend, dir);
    if (!other) {
      await rename(dir, join(scratch, 'old')).catch(ignoring('ENOENT'));
      await rename(paths.dir, dir).catch(ignoring('ENOTEMPTY'));
    }
    return { ...environmentPaths(dir), task, backend, built: other?.built ?? built, cached: false };
  });
}

function ignoring(code: string): (error: unknown) => void {
  return (error) => {
    if (errorCode(error) !== code) throw error;
  };
}

async function build(
  task: RepairTask,
  backend: SandboxBackend,
  paths: EnvironmentPaths,
  options: BuildOptions,
): Promise<EnvironmentRecord> {
  const { signal } = options;
  const warnings: string[] = [];
  await copyTaskEntries(task.dir, task.entries, paths.tree);
  const source = await placeSource(task, paths, options);

  let image: string | undefined;
  if (task.entries.includes(DOCKERFILE)) {
    if (backend.buildImage)
      image = await buildTaskImage(task, backend.buildImage, { baseImage: options.sandbox?.image, signal });
    else
      warnings.push(
        `${join(task.dir, DOCKERFILE)} is not used by ${backend.name}; for that, add --sandbox docker or podman`,
      );
  }
  const scripts = [task.scripts.setup, task.scripts.tests, task.runner.command];
  const toolchains = backend.buildImage ? [] : await toolchainsFor(scripts, task.meta.toolchains);
  const tokens = options.sandbox?.registryTokens ? await clientTokens() : [];
  const request = { task, backend, workDir: paths.tree, toolchains, image, tokens };
  const found = await runSetup(request, options).catch((error) => {
    throw error instanceof InputError ? new InputError([error.message, ...warnings].join('\n')) : error;
  });
  if (found.fixPatch) await writeFile(paths.fixPatch, found.fixPatch);
  await programOutput('chmod', ['-R', 'u+rwX', paths.tree]);
  await strikeTokens(paths.tree, tokens);

  const fix = await fixAtHand(task, paths).catch((error) => {
    warnings.push(errorMessage(error));
    return undefined;
  });
  const answers = await answersOf(task, paths.repo, new Map([...(fix ?? []), ...(source?.tests ?? [])]));
  const importRoots = [...new Set(['', 'src', 'lib', ...found.python.roots])];
  const tracked = (source?.files ?? found.tracked)?.map((path) => `${REPO}/${path}`);
  await separateTree(task, paths);
  await scrubExtras(paths.extras, answers);
  const leaks = await scrubTree(paths.tree, answers, { tracked, importRoots });
  if (leaks.length > 0)
    warnings.push(`kept from the agent, since they could give the answer away: ${listSome(leaks)}`);
  return {
    format: REPAIR_FORMAT,
    toolchains,
    image,
    files: await listTree(
      paths.repo,
      (folder) => !/(^|\/)(node_modules|\.venv|\.tox|site-packages)$/.test(folder),
    ),
    import_roots: importRoots,
    installed_modules: found.python.modules,
    fix_files: [...(fix ?? NO_CHANGES).keys()],
    leaks,
    warnings,
  };
}

/** Puts the vulnerable revision at `repo/`. The fixed one never enters a sandbox. */
async function placeSource(
  task: RepairTask,
  paths: EnvironmentPaths,
  options: EnvironmentOptions,
): Promise<{ files: string[]; tests: Changes } | undefined> {
  const whole = await openTaskFix(task, options);
  if (!whole) return undefined;
  const { dir, files } = whole.before;
  const { fix, tests } = await splitFix(whole);
  await removeTree(paths.repo);
  await cp(dir, paths.repo, { recursive: true, verbatimSymlinks: true });
  await programOutput('chmod', ['-R', 'u+w', paths.repo]);
  await writeFile(paths.fixPatch, await patchFromChanges(dir, fix));
  await writeFile(paths.hiddenTestsPatch, await patchFromChanges(dir, tests));
  return { files: files.map(({ path }) => path), tests };
}
