import { resolve } from 'node:path';
import {
  changedFiles,
  isRemote,
  openSnapshots,
  type Snapshot,
  type Source,
  type SourceOptions,
} from '../../cases/index.js';
import { languageOf, pathRole, sourceNamedLikeTests } from '../../code/index.js';
import { errorMessage, InputError } from '../../errors/index.js';
import { gradingRoles } from '../grading/grading-roles.js';
import { textOf } from '../patches/changed-lines.js';
import { type Changes, readEntry } from '../patches/changes.js';
import { readEntries } from '../patches/git-patch.js';

export interface Revisions {
  vulnerable: Snapshot;
  fixed: Snapshot;
}

/** What a release changes about itself: notes, documentation, metadata and settings. */
const ABOUT_THE_RELEASE = /^(\.|docs?\/|examples?\/|requirements\/|[^/]+$)/;

/** The source with a relative path counted from `baseDir`. */
export function resolveSource(source: Source, baseDir: string): Source {
  if (source.type === 'zip') return { ...source, path: resolve(baseDir, source.path) };
  const local = source.type === 'git' && !isRemote(source.repo) && !source.repo.startsWith('file:');
  return local ? { ...source, repo: resolve(baseDir, source.repo) } : source;
}

/** `where` names the file that asks for the two revisions; its relative paths count from `baseDir`. */
export async function getRevisions(
  sources: Record<keyof Revisions, Source>,
  { baseDir, where }: { baseDir: string; where: string },
  options: SourceOptions,
): Promise<Revisions> {
  const snapshots = openSnapshots(options);
  const get = (source: Source): Promise<Snapshot> => snapshots.get(resolveSource(source, baseDir));
  try {
    return { vulnerable: await get(sources.vulnerable), fixed: await get(sources.fixed) };
  } catch (cause) {
    throw new InputError(`${where}: ${errorMessage(cause)}`, { cause });
  }
}

export function allChanges({ vulnerable, fixed }: Revisions): Promise<Changes> {
  return readEntries(
    fixed.dir,
    changedFiles(vulnerable, fixed).map(({ path }) => path),
  );
}

/** Parts the difference between two revisions into the maintainer's fix and the maintainer's tests. */
export async function splitRevisions(revisions: Revisions): Promise<{ fix: Changes; tests: Changes }> {
  const files = [...revisions.vulnerable.files, ...revisions.fixed.files].map(({ path }) => path);
  const facts = { files, importRoots: [], installedModules: [] };
  const { dir, files: fixedFiles } = revisions.fixed;
  const used = await sourceNamedLikeTests(
    { files: fixedFiles.map(({ path }) => path), used: [] },
    async (path) => textOf(await readEntry(dir, path)),
  );
  const roleOf = gradingRoles({ ...facts, used });
  const isTest = (path: string): boolean => roleOf(path) === 'test' || path.endsWith('conftest.py');
  const isFix = (path: string): boolean => {
    const kind = pathRole(path);
    if (roleOf(path) !== 'source' || kind === 'config' || kind === 'example') return false;
    return languageOf(path) !== undefined || !ABOUT_THE_RELEASE.test(path);
  };
  const changes = [...(await allChanges(revisions))];
  return {
    fix: new Map(changes.filter(([path]) => isFix(path))),
    tests: new Map(changes.filter(([path]) => isTest(path))),
  };
}
