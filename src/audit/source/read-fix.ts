import { isUtf8 } from 'node:buffer';
import { type GitRepository, readGit } from '../../cases/index.js';
import { languageOf, pathRoles } from '../../code/index.js';
import type { ChangedFile, Side } from '../model/binding.js';
import { treePathSchema } from '../model/plan.js';
import { isPathOf } from './bind-label.js';
import { isUnder, mayBeProduction, partOf } from './file-roles.js';
import { type FileVersions, findRenames } from './parse-fix.js';
import { isUsedInProduction } from './production-use.js';

export interface SourceFile {
  side: Side;
  path: string;
  content: Buffer;
  executable: boolean;
}

export interface FixFiles {
  /** A renamed file stands under both of its paths. */
  files: ChangedFile[];
  /** A renamed file stands once. Files that a label names are here even if the fix left them alone. */
  versions: FileVersions[];
  sources: SourceFile[];
  /** Paths whose content the clone lacks. */
  missing: string[];
}

interface Commits {
  parent: string;
  fix: string;
}

interface Entry {
  path: string;
  status?: ChangedFile['status'];
  executable: boolean;
}

/** Hybrids are spliced as text and must keep every byte, which Latin-1 does for any file. */
export function encodingOf(...contents: (Buffer | undefined)[]): BufferEncoding {
  return contents.every((content) => content === undefined || isUtf8(content)) ? 'utf8' : 'latin1';
}

/** Reads the files that a fix changed and those that labels name, and says what part each plays. */
export async function readFix(
  repository: GitRepository,
  commits: Commits,
  { labelled, testPaths }: { labelled: string[]; testPaths: string[] },
): Promise<FixFiles> {
  const changed = await changedEntries(repository, commits);
  const unchanged = [...new Set(labelled)]
    .filter((file) => !changed.some(({ path }) => isPathOf(path, file)))
    .map((path): Entry => ({ path, executable: false }));
  const sources: SourceFile[] = [];
  const missing: string[] = [];
  const read: (Entry & { old?: Buffer; now?: Buffer })[] = [];
  for (const entry of [...changed, ...unchanged]) {
    const { path, status, executable } = entry;
    const old = await repository.readFile(commits.parent, path);
    const now = await repository.readFile(commits.fix, path);
    if ((!old && status !== 'added') || (!now && status !== 'deleted')) {
      if (status) missing.push(path);
      continue;
    }
    if (old) sources.push({ side: 'vulnerable', path, content: old, executable });
    if (now) sources.push({ side: 'fixed', path, content: now, executable });
    read.push({ ...entry, old, now });
  }
  const texts = read.map(({ path, status, old, now }) => {
    const [before = '', after = ''] = [old, now].map((content) => content?.toString(encodingOf(old, now)));
    return { path, status, before, after };
  });
  const files = await withRoles(repository, commits, texts, testPaths);
  const versions = texts
    .filter(({ path }) => !files.some((file) => file.path === path && file.renamed_from))
    .map((one): FileVersions => {
      const fixedPath = files.find(({ renamed_from }) => renamed_from === one.path)?.path;
      const renamed = texts.find(({ path }) => path === fixedPath);
      return renamed ? { ...one, fixedPath, after: renamed.after } : one;
    });
  return { files, versions, sources, missing };
}

async function withRoles(
  repository: GitRepository,
  { parent, fix }: Commits,
  texts: (FileVersions & Pick<Entry, 'status'>)[],
  testPaths: string[],
): Promise<ChangedFile[]> {
  const renames = findRenames(
    texts.filter(({ status }) => status === 'deleted'),
    texts.filter(({ status }) => status === 'added'),
  );
  const listing = await readGit(repository.gitDir, ['ls-tree', '-r', '-z', '--name-only', parent]);
  const roleOf = pathRoles({ files: String(listing).split('\0') });
  const files: ChangedFile[] = [];
  const doubtful: ChangedFile[] = [];
  for (const { path, status, before, after } of texts) {
    if (!status) continue;
    const text = after || before;
    const role = partOf({ path, status: renames.has(path) ? 'modified' : status }, text, testPaths, roleOf);
    const file = { path, status, role };
    files.push(file);
    if (role !== 'test' || !languageOf(path) || isUnder(path, testPaths)) continue;
    if (await isUsedInProduction(repository, after ? fix : parent, { path, text })) file.role = 'code';
    else if (status === 'modified' && mayBeProduction(path, text)) doubtful.push(file);
  }
  // A fix changes some of the project's code, so with no other candidate these files are it.
  if (!files.some(({ path, role }) => role === 'code' && languageOf(path)))
    for (const file of doubtful) file.role = 'code';
  for (const file of files) {
    const old = files.find(({ path }) => path === renames.get(file.path));
    if (old?.role === 'code' && file.role === 'code') file.renamed_from = old.path;
  }
  return files;
}

const STATUS: Record<string, ChangedFile['status']> = { A: 'added', D: 'deleted' };

/** Plain files at plain paths only: links and submodules stay as the parent has them. */
async function changedEntries({ gitDir }: GitRepository, { parent, fix }: Commits): Promise<Entry[]> {
  const listing = String(await readGit(gitDir, ['diff-tree', '-r', '-z', '--no-renames', parent, fix]));
  return [...listing.matchAll(/:(\d+) (\d+) \w+ \w+ (\w)\0([^\0]+)\0/g)]
    .filter(([, before = '', after = '']) => [before, after].every((mode) => /^(100|000)/.test(mode)))
    .filter(([, , , , path]) => treePathSchema.safeParse(path).success)
    .map(([, , mode, status = '', path = '']) => ({
      path,
      status: STATUS[status] ?? 'modified',
      executable: mode === '100755',
    }));
}
