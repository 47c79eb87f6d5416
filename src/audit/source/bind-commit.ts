import { isUtf8 } from 'node:buffer';
import {
  type GitRepository,
  isRemote,
  readGit,
  repositoryName,
  withoutCredentials,
} from '../../cases/index.js';
import { canParse } from '../../code/index.js';
import { InputError } from '../../errors/index.js';
import type { Binding, BoundFunction, BoundLabel, ChangedFile, Label, Side } from '../model/binding.js';
import { treePathSchema } from '../model/plan.js';
import { bindFunction, functionId, namesRedefinedIn, type ParsedFile, parseFile } from './bind-functions.js';
import { type Candidate, findLabelled, isPathOf } from './bind-label.js';
import { matchBody } from './body-match.js';
import { barrierOfFile, roleOf } from './file-roles.js';

/** One fix commit and the labels that it gave. Plain JSON. */
export interface CommitRequest {
  repo: string;
  fix: string;
  /** Left out: every function that the commit changed. */
  labels?: Label[];
  /** Files and folders that are tests or drivers, beyond those that are known by name. */
  testPaths?: string[];
}

export interface SourceFile {
  side: Side;
  path: string;
  content: Buffer;
  executable: boolean;
}

/** The commit cannot be audited, however often it is tried. */
export class UnboundCommitError extends InputError {}

/** S1: verifies the commit and its parent, and finds each labelled function on both sides. */
export async function bindCommit(
  repository: GitRepository,
  request: CommitRequest,
): Promise<{ binding: Binding; sources: SourceFile[] }> {
  const { fix, parent } = await resolveFix(repository, request.fix);
  const entries = await changedEntries(repository, parent, fix);
  const named = (request.labels ?? []).flatMap(({ file }) =>
    file && !entries.some(({ path }) => isPathOf(path, file)) ? file : [],
  );
  const sources: SourceFile[] = [];
  const files: ChangedFile[] = [];
  const parsed: ParsedFile[] = [];
  const missing: string[] = [];
  for (const entry of [
    ...entries,
    ...[...new Set(named)].map((path) => ({ path, status: undefined, executable: false })),
  ]) {
    const { path, status, executable } = entry;
    const before = await repository.readFile(parent, path);
    const after = await repository.readFile(fix, path);
    if ((!before && status !== 'added') || (!after && status !== 'deleted')) {
      if (status) missing.push(path);
      continue;
    }
    if (before) sources.push({ side: 'vulnerable', path, content: before, executable });
    if (after) sources.push({ side: 'fixed', path, content: after, executable });
    const [old, now] = [before, after].map(
      (content) => content?.toString(encodingOf(before, after)) ?? '',
    ) as [string, string];
    if (status)
      files.push({ path, status, role: roleOf({ path, status }, now || old, request.testPaths ?? []) });
    if (canParse(path)) parsed.push(await parseFile(path, old, now));
  }

  const isTest = ({ path }: ParsedFile): boolean =>
    files.some((file) => file.path === path && file.role !== 'code');
  const code = parsed.filter((file) => !isTest(file));
  const changed = code.flatMap((file) =>
    file.changed.flatMap(({ before }) => (before ? { file, code: before } : [])),
  );
  const project = projectOf(request.repo);
  const wanted: { label: Label; found: Candidate | string }[] =
    request.labels?.map((label) => ({ label, found: findLabelled(label, parsed) })) ??
    changed.map((found) => ({
      label: { dataset: project, instance: `${fix.slice(0, 12)}:${functionId(found.file, found.code)}` },
      found,
    }));

  const redefined = namesRedefinedIn(code);
  const functions = new Map<string, BoundFunction>();
  for (const found of [...changed, ...wanted.map((one) => one.found)]) {
    if (typeof found === 'string' || functions.has(functionId(found.file, found.code))) continue;
    functions.set(functionId(found.file, found.code), await bindFunction(found.file, found.code, redefined));
  }
  const kernelTree = (await repository.readFile(parent, 'Kbuild')) !== undefined;
  const labels = wanted.map(({ label, found }): BoundLabel => {
    if (typeof found === 'string') return { ...label, function_id: null, body_match: null, barrier: found };
    const { path, before } = found.file;
    return {
      ...label,
      file: path,
      function: found.code.name,
      function_id: functionId(found.file, found.code),
      body_match: label.body === undefined ? null : matchBody(path, label.body, found.code.text),
      barrier: isTest(found.file)
        ? "a function of the project: this one is test code, and the fixed revision's tests run on both sides"
        : barrierOfFile(path, before.text, kernelTree),
    };
  });
  const skipped = parsed.flatMap((file) =>
    file.changed
      .filter(({ before }) => isTest(file) || !before)
      .map(({ before, after }) => ({
        file: file.path,
        function: (before ?? after)?.name ?? '',
        reason: isTest(file) ? 'test code' : 'added by the fix',
      })),
  );
  const commits = { repo: withoutCredentials(request.repo), project, fix_sha: fix, parent_sha: parent };
  return {
    binding: {
      ...commits,
      files,
      functions: [...functions.values()],
      labels,
      skipped,
      test_paths: request.testPaths ?? [],
      missing_paths: missing,
    },
    sources,
  };
}

export function projectOf(repo: string): string {
  const { owner, name } = repositoryName(repo);
  return isRemote(repo) ? `${owner}/${name}` : name;
}

export async function resolveFix(
  repository: GitRepository,
  revision: string,
): Promise<{ fix: string; parent: string }> {
  const fix = await repository.resolve(revision).catch((cause: unknown) => {
    const unknown = cause instanceof InputError && cause.message.startsWith('unknown commit');
    throw unknown ? new UnboundCommitError(cause.message, { cause }) : cause;
  });
  const [parent] = await repository.parents(fix);
  if (!parent)
    throw new UnboundCommitError(`commit ${fix} has no parent, so there is no vulnerable revision`);
  return { fix, parent: await repository.resolve(parent) };
}

/** Hybrids are spliced as text and must keep every byte, which Latin-1 does for any file. */
export function encodingOf(...contents: (Buffer | undefined)[]): BufferEncoding {
  return contents.every((content) => content === undefined || isUtf8(content)) ? 'utf8' : 'latin1';
}

const STATUS: Record<string, ChangedFile['status']> = { A: 'added', D: 'deleted' };

/** Plain files at plain paths only: links and submodules stay as the parent has them. */
async function changedEntries(
  { gitDir }: GitRepository,
  parent: string,
  fix: string,
): Promise<{ path: string; status: ChangedFile['status']; executable: boolean }[]> {
  const listing = (await readGit(gitDir, ['diff-tree', '-r', '-z', '--no-renames', parent, fix])).toString();
  return [...listing.matchAll(/:(\d+) (\d+) \w+ \w+ (\w)\0([^\0]+)\0/g)]
    .filter(([, before = '', after = '']) => [before, after].every((mode) => /^(100|000)/.test(mode)))
    .filter(([, , , , path]) => treePathSchema.safeParse(path).success)
    .map(([, , mode, status = '', path = '']) => ({
      path,
      status: STATUS[status] ?? 'modified',
      executable: mode === '100755',
    }));
}
