import { join, resolve } from 'node:path';
import {
  type Fix,
  type FixOnDisk,
  isRemote,
  openFixOnDisk,
  openSnapshots,
  type Revisions,
  type Source,
  type SourceOptions,
  textIn,
} from '../../cases/index.js';
import { languageOf, pathRole, sourceNamedLikeTests } from '../../code/index.js';
import { errorMessage, InputError } from '../../errors/index.js';
import { gradingRoles } from '../grading/grading-roles.js';
import { textOf } from '../patches/changed-lines.js';
import type { Changes, FileEntry } from '../patches/changes.js';
import { withInlineTests } from '../patches/with-tests.js';
import type { RepairTask } from '../tasks/load-task.js';
import { META_FILE } from '../tasks/task-files.js';

/** What a release changes about itself: notes, documentation, metadata and settings. */
const ABOUT_THE_RELEASE = /^(\.|docs?\/|examples?\/|requirements\/|[^/]+$)/;

/** Set-up may rewrite these, and no test installs anything. */
const LOCK_FILE = /(^|\/)(go\.sum|[\w-]+\.lockb?|[\w-]+-lock\.(json|yaml))$/;

/** The source with a relative path counted from `baseDir`. */
export function resolveSource(source: Source, baseDir: string): Source {
  if (source.type === 'zip') return { ...source, path: resolve(baseDir, source.path) };
  const local = source.type === 'git' && !isRemote(source.repo) && !source.repo.startsWith('file:');
  return local ? { ...source, repo: resolve(baseDir, source.repo) } : source;
}

/** `where` names the file that asks for the two revisions; its relative paths count from `baseDir`. */
export function openRepairFix(
  { vulnerable, fixed }: Revisions,
  { baseDir, where }: { baseDir: string; where: string },
  options: SourceOptions,
): Promise<FixOnDisk> {
  const revisions = { vulnerable: resolveSource(vulnerable, baseDir), fixed: resolveSource(fixed, baseDir) };
  return openFixOnDisk(revisions, openSnapshots(options)).catch((cause: unknown) => {
    throw new InputError(`${where}: ${errorMessage(cause)}`, { cause });
  });
}

/** Nothing for a task whose set-up script fetches the source itself. */
export async function openTaskFix(
  { dir, meta }: RepairTask,
  options: SourceOptions,
): Promise<FixOnDisk | undefined> {
  return meta.source && openRepairFix(meta.source, { baseDir: dir, where: join(dir, META_FILE) }, options);
}

/** The two commits that `repo` of meta.json names, if it does. */
export function commitsOf({ meta }: RepairTask): Revisions | undefined {
  const { url, vulnerable_sha, fixed_sha } = meta.repo ?? {};
  if (!url || !fixed_sha) return undefined;
  return {
    vulnerable: { type: 'git', repo: url, revision: vulnerable_sha ?? `${fixed_sha}^` },
    fixed: { type: 'git', repo: url, revision: fixed_sha },
  };
}

/** The whole fix in the form of an agent's answer. */
export async function allChanges({ after, changes }: Fix): Promise<Changes> {
  const entries = new Map<string, FileEntry | null>();
  for (const { path, modes } of changes) {
    const content = await after.read(path);
    entries.set(path, modes.after && content ? { mode: modes.after, content } : null);
  }
  return entries;
}

/** Parts the difference between two revisions into the maintainer's fix and the maintainer's tests. */
export async function splitFix(whole: FixOnDisk): Promise<{ fix: Changes; tests: Changes }> {
  const { before, after } = whole;
  const files = [...before.files, ...after.files].map(({ path }) => path);
  const facts = { files, importRoots: [], installedModules: [] };
  const used = await sourceNamedLikeTests({ files: after.files.map(({ path }) => path), used: [] }, (path) =>
    textIn(after, path),
  );
  const roleOf = gradingRoles({ ...facts, used });
  const isTest = (path: string): boolean => roleOf(path) === 'test' || path.endsWith('conftest.py');
  const isFix = (path: string): boolean => {
    const kind = pathRole(path);
    if (roleOf(path) !== 'source' || kind === 'config' || kind === 'example') return false;
    if (LOCK_FILE.test(path)) return false;
    return languageOf(path) !== undefined || !ABOUT_THE_RELEASE.test(path);
  };
  const changes = [...(await allChanges(whole))];
  const fix = new Map(changes.filter(([path]) => isFix(path)));
  const tests = new Map(changes.filter(([path]) => isTest(path)));
  // A file that holds both is in each part, with the other part as it was.
  for (const [path, entry] of fix) {
    const [old, now] = [await textIn(before, path), textOf(entry)];
    const withNewTests = entry && old !== '' ? withInlineTests(path, old, now) : old;
    if (!entry || withNewTests === old) continue;
    tests.set(path, { ...entry, content: Buffer.from(withNewTests) });
    const source = withInlineTests(path, now, old);
    if (source.replace(/\s/g, '') === old.replace(/\s/g, '')) fix.delete(path);
    else fix.set(path, { ...entry, content: Buffer.from(source) });
  }
  return { fix, tests };
}
