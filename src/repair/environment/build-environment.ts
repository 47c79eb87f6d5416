import { cp, mkdir, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { toolchainsFor } from '../../ecosystems/index.js';
import { errorCode, errorMessage, InputError, SetupError } from '../../errors/index.js';
import { REPAIR_FORMAT } from '../../formats/index.js';
import { programOutput, removeTree, withTempDir, writeJson } from '../../host/index.js';
import { clientTokens, selectBackend } from '../../sandbox/index.js';
import { type Changes, listTree, NO_CHANGES } from '../patches/changes.js';
import { patchFromChanges } from '../patches/git-patch.js';
import type { RepairTask } from '../tasks/load-task.js';
import { copyTaskEntries, DOCKERFILE } from '../tasks/task-files.js';
import { listSome } from '../validation/phases.js';
import { answersOf } from './answers.js';
import { dateCachesAhead } from './date-ahead.js';
import {
  type BuildSite,
  type Environment,
  type EnvironmentOptions,
  type EnvironmentRecord,
  environmentDir,
  environmentPaths,
  REPO,
  readRecord,
} from './environment.js';
import { giveHeadStart } from './head-start.js';
import { fixAtHand } from './maintainer-fix.js';
import { openTaskFix, splitFix } from './revisions.js';
import { runSetup } from './run-setup.js';
import { scrubExtras, scrubTree } from './scrub.js';
import { separateTree } from './separate-tree.js';
import { strikeTokens } from './strike-tokens.js';
import { buildTaskImage } from './task-image.js';
import { filesAt, isEnvironment } from './task-layout.js';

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
  const site = { ...environmentPaths(dir), task, backend, keptRuns: options.keptRuns };
  const stored = options.force ? undefined : await readRecord(site);
  if (stored) return { ...site, built: stored, cached: true };
  if (options.skipBuild) {
    throw new InputError(
      `${task.dir}: not built for ${backend.name}, or changed since. Run \`vulntrial repair build\`, or leave out --skip-build.`,
    );
  }
  return withTempDir(async (scratch) => {
    const paths = environmentPaths(join(scratch, 'new'));
    const built = await build({ ...site, ...paths }, options).catch((cause) => {
      // A program that one task lacks, such as Go, must not stop the others.
      throw cause instanceof SetupError ? new InputError(`${task.dir}: ${cause.message}`, { cause }) : cause;
    });
    await writeJson(paths.record, built);
    await mkdir(dirname(dir), { recursive: true });
    // Another process may have built the same meanwhile, and be using it.
    const other = options.force ? undefined : await readRecord(site);
    if (!other) {
      await rename(dir, join(scratch, 'old')).catch(ignoring('ENOENT'));
      await rename(paths.dir, dir).catch(ignoring('ENOTEMPTY'));
    }
    return { ...site, built: other ?? built, cached: false };
  });
}

function ignoring(code: string): (error: unknown) => void {
  return (error) => {
    if (errorCode(error) !== code) throw error;
  };
}

async function build(site: BuildSite, options: BuildOptions): Promise<EnvironmentRecord> {
  const { task, backend } = site;
  const { signal } = options;
  const warnings: string[] = [];
  await copyTaskEntries(task.dir, task.entries, site.tree);
  const source = await placeSource(site, options);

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
  if (source) await giveHeadStart(site, filesAt(site.repo, source.files), { toolchains, signal });
  const found = await runSetup({ ...site, toolchains, image, tokens }, options).catch((error) => {
    throw error instanceof InputError ? new InputError([error.message, ...warnings].join('\n')) : error;
  });
  if (found.fixPatch) await writeFile(site.fixPatch, found.fixPatch);
  await programOutput('chmod', ['-R', 'u+rwX', site.tree]);
  await strikeTokens(site.tree, tokens);

  const fix = await fixAtHand(site).catch((error) => {
    warnings.push(errorMessage(error));
    return undefined;
  });
  const answers = await answersOf(site, new Map([...(fix ?? []), ...(source?.tests ?? [])]));
  const importRoots = [...new Set(['', 'src', 'lib', ...found.imports.roots])];
  const tracked = (source?.files ?? found.tracked)?.map((path) => `${REPO}/${path}`);
  await separateTree(site);
  await scrubExtras(site.extras, answers);
  const leaks = await scrubTree(site.tree, answers, { tracked, importRoots });
  await dateCachesAhead(site.tree);
  if (leaks.length > 0)
    warnings.push(`kept from the agent, since they could give the answer away: ${listSome(leaks)}`);
  return {
    format: REPAIR_FORMAT,
    toolchains,
    image,
    files: await listTree(site.repo, (folder) => !isEnvironment(folder)),
    import_roots: importRoots,
    installed_modules: found.imports.modules,
    fix_files: [...(fix ?? NO_CHANGES).keys()],
    leaks,
    warnings,
  };
}

/** Puts the vulnerable revision at `repo/`. The fixed one never enters a sandbox. */
async function placeSource(
  site: BuildSite,
  options: EnvironmentOptions,
): Promise<{ files: string[]; tests: Changes } | undefined> {
  const whole = await openTaskFix(site.task, options);
  if (!whole) return undefined;
  const { dir, files } = whole.before;
  const { fix, tests } = await splitFix(whole);
  await removeTree(site.repo);
  await cp(dir, site.repo, { recursive: true, verbatimSymlinks: true });
  await programOutput('chmod', ['-R', 'u+w', site.repo]);
  await writeFile(site.fixPatch, await patchFromChanges(dir, fix));
  await writeFile(site.hiddenTestsPatch, await patchFromChanges(dir, tests));
  return { files: files.map(({ path }) => path), tests };
}
