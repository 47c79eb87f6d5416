import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import type { SourceOptions } from '../../cases/index.js';
import { REPAIR_FORMAT } from '../../formats/index.js';
import { cacheDir, canonicalJson, parseJson, readAsset, readText, sha256 } from '../../host/index.js';
import type { SandboxBackend, SandboxChoice } from '../../sandbox/index.js';
import { formatSchema } from '../results/result.js';
import type { RepairTask } from '../tasks/load-task.js';
import type { KeptRuns } from './kept-runs.js';
import type { RepositoryAccess } from './repository-access.js';

export { TASK_ROOT } from '../../ecosystems/index.js';
export const REPO = 'repo';

/** Raised when environments that were built earlier must not be used. Under 1, they could hold a token. */
const BUILD_RULES = 2;

/** How environments are built and tests are run. Plain JSON, apart from what a worker adds. */
export interface EnvironmentOptions extends SourceOptions {
  sandbox?: SandboxChoice;
  /** A task that is not built yet is an error. */
  skipBuild?: boolean;
  /** For each run of the tests, in place of the task's own limit. */
  testTimeoutSeconds?: number;
  /** On a worker: by each task's folder, all that its set-up may see of this machine. */
  accesses?: ReadonlyMap<string, RepositoryAccess>;
  /** For forge, whose steps need some runs twice. */
  keptRuns?: KeptRuns;
}

/** `environment.json` in the cache. */
export const environmentRecordSchema = z.object({
  format: formatSchema,
  toolchains: z.array(z.string()),
  image: z.string().optional(),
  /** Of the untouched tree, without installed dependencies. */
  files: z.array(z.string()),
  import_roots: z.array(z.string()),
  installed_modules: z.array(z.string()),
  /** Empty when the fix was not known. */
  fix_files: z.array(z.string()),
  /** What set-up left that could give the answer away. A folder, ending in `/`, now links to `repo/`. */
  leaks: z.array(z.string()).default([]),
  warnings: z.array(z.string()),
});
export type EnvironmentRecord = z.infer<typeof environmentRecordSchema>;

export interface EnvironmentPaths {
  dir: string;
  /** All that the agent's sandbox has: `repo/`, `.venv/` and their like. */
  tree: string;
  repo: string;
  /** The rest of what set-up left, which only the security tests get. */
  extras: string;
  /** Derived from the two revisions, and never mounted. */
  fixPatch: string;
  hiddenTestsPatch: string;
  record: string;
}

/** A task, and where it is built. */
export interface BuildSite extends EnvironmentPaths {
  task: RepairTask;
  backend: SandboxBackend;
}

/** A built task. Its folders are only ever read. */
export type Environment = BuildSite & { built: EnvironmentRecord } & Pick<EnvironmentOptions, 'keptRuns'>;

export function environmentPaths(dir: string): EnvironmentPaths {
  return {
    dir,
    tree: join(dir, 'tree'),
    repo: join(dir, 'tree', REPO),
    extras: join(dir, 'extras'),
    fixPatch: join(dir, 'fix.patch'),
    hiddenTestsPatch: join(dir, 'hidden-tests.patch'),
    record: join(dir, 'environment.json'),
  };
}

export function environmentDir(
  task: RepairTask,
  backend: SandboxBackend,
  choice: SandboxChoice = {},
): string {
  // A virtual environment works only with the Python of the image that made it.
  const defaultImages = (): string[] =>
    ['sandbox', 'repair'].map((part) => readAsset(`${part}/Containerfile`));
  const image = backend.buildImage && (choice.image ?? defaultImages());
  const key = canonicalJson([REPAIR_FORMAT, BUILD_RULES, task.setupDigest, backend.name, image]);
  return cacheDir('environments', sha256(key).slice(0, 32));
}

/** Nothing when the task is not built, or the interpreter that it was built with has gone. */
export async function readRecord({ record }: EnvironmentPaths): Promise<EnvironmentRecord | undefined> {
  if (!existsSync(record)) return undefined;
  const built = parseJson(environmentRecordSchema, await readText(record), record);
  return built.toolchains.some((program) => program.startsWith('/') && !existsSync(program))
    ? undefined
    : built;
}
