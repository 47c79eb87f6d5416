import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Case, openRepository, type Snapshot, type Source } from '../../cases/index.js';
import type { ProjectSetup } from '../../ecosystems/index.js';
import { readText, removeTree, withoutCredentials } from '../../host/index.js';
import { type BuildOptions, openEnvironment } from '../environment/build-environment.js';
import type { Environment, EnvironmentOptions } from '../environment/environment.js';
import { listTree } from '../patches/changes.js';
import { loadTask } from '../tasks/load-task.js';

export async function writeTaskFiles(dir: string, files: Record<string, string>): Promise<void> {
  for (const [name, text] of Object.entries(files)) {
    await writeFile(join(dir, name), text, { mode: name.endsWith('.sh') ? 0o755 : 0o644 });
  }
}

/** Builds once to see what the clients choose, and again from the pins, as every later build will. */
export async function buildPinned(
  dir: string,
  setup: ProjectSetup,
  options: BuildOptions,
): Promise<Environment> {
  await writeTaskFiles(dir, setup.files);
  const first = await openEnvironment(await loadTask(dir), options);
  if (!setup.pin) return first;
  const pinned = await setup.pin({
    list: (enter) => listTree(first.tree, enter),
    read: (name) => readText(join(first.extras, name)),
  });
  await writeTaskFiles(dir, pinned);
  const second = await openEnvironment(await loadTask(dir), options);
  if (!first.cached && first.dir !== second.dir) await removeTree(first.dir);
  return second;
}

/** The source in a form that cannot come to mean other files. */
export async function pinnedSource(
  source: Source,
  { digest, missing }: Snapshot,
  options: EnvironmentOptions,
): Promise<Source> {
  const hash = missing.length === 0 ? { digest } : {};
  if (source.type === 'zip') return { type: 'zip', path: source.path, ...hash };
  if (source.type === 'release') return { ...source, contentMd5: undefined, ...hash };
  const revision = await (await openRepository(source.repo, options)).resolve(source.revision);
  return { type: 'git', repo: withoutCredentials(source.repo), revision };
}

export async function isOneCommit(
  { vulnerable, fixed }: Case,
  options: EnvironmentOptions,
): Promise<boolean> {
  if (vulnerable.type !== 'git' || fixed.type !== 'git') return false;
  const repository = await openRepository(fixed.repo, options);
  return (await repository.parents(fixed.revision)).includes(await repository.resolve(vulnerable.revision));
}
