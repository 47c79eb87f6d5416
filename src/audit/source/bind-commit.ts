import { type GitRepository, isRemote, repositoryName, withoutCredentials } from '../../cases/index.js';
import { InputError } from '../../errors/index.js';
import type { Binding, BoundFunction, BoundLabel, Label } from '../model/binding.js';
import { bindFunction, functionId, namesRedefinedIn } from './bind-functions.js';
import { type Candidate, findLabelled } from './bind-label.js';
import { matchBody } from './body-match.js';
import { barrierOfFile } from './file-roles.js';
import { followMoves, type ParsedFile, parseFiles } from './parse-fix.js';
import { readFix, type SourceFile } from './read-fix.js';

export type { SourceFile };

/** One fix commit and the labels that it gave. Plain JSON. */
export interface CommitRequest {
  repo: string;
  fix: string;
  /** Left out: every function that the commit changed. */
  labels?: Label[];
  /** Files and folders that are tests or drivers, beyond those that are known by name. */
  testPaths?: string[];
}

/** The commit cannot be audited, however often it is tried. */
export class UnboundCommitError extends InputError {}

/** S1: verifies the commit and its parent, and finds each labelled function on both sides. */
export async function bindCommit(
  repository: GitRepository,
  request: CommitRequest,
): Promise<{ binding: Binding; sources: SourceFile[] }> {
  const { fix, parent } = await resolveFix(repository, request.fix);
  const { files, versions, sources, missing } = await readFix(
    repository,
    { parent, fix },
    {
      labelled: (request.labels ?? []).flatMap(({ file }) => file ?? []),
      testPaths: request.testPaths ?? [],
    },
  );
  const parsed = await parseFiles(versions);

  const isTest = ({ path }: ParsedFile): boolean =>
    files.some((file) => file.path === path && file.role !== 'code');
  const code = parsed.filter((file) => !isTest(file));
  followMoves(code);
  const changed = code.flatMap((file) =>
    file.changed.flatMap(({ before }) => (before ? { file, code: before } : [])),
  );
  const project = projectOf(request.repo);
  const wanted: { label: Label; found: Candidate | string }[] = request.labels
    ? await Promise.all(
        request.labels.map(async (label) => ({ label, found: await findLabelled(label, parsed) })),
      )
    : changed.map((found) => ({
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
  const labelling = wanted.map(async ({ label, found }): Promise<BoundLabel> => {
    if (typeof found === 'string') return { ...label, function_id: null, body_match: null, barrier: found };
    const { path, before } = found.file;
    return {
      ...label,
      file: path,
      function: found.code.name,
      function_id: functionId(found.file, found.code),
      body_match: label.body === undefined ? null : await matchBody(path, label.body, found.code.text),
      barrier: isTest(found.file)
        ? "a function of the project: this one is test code, and the fixed revision's tests run on both sides"
        : barrierOfFile(path, before.text, kernelTree),
    };
  });
  const labels = await Promise.all(labelling);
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
