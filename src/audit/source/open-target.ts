import {
  type Fix,
  fixDateOf,
  isRemote,
  openFix,
  openFixOnDisk,
  openRepository,
  openSnapshots,
  repositoryName,
  type SnapshotOptions,
  type Source,
  type SourceOptions,
  type Tree,
} from '../../cases/index.js';
import { errorCode, errorMessage, InputError } from '../../errors/index.js';
import { withoutCredentials } from '../../host/index.js';
import type { Binding, Label } from '../model/binding.js';
import type { AuditRequest, CaseRequest, CommitRequest } from './requests.js';

/** The fix that a request names, and what the evidence calls it. */
export interface AuditTarget {
  fix: Fix;
  names: Pick<Binding, 'repo' | 'project' | 'fix_sha' | 'parent_sha' | 'source' | 'fix_date'>;
  /** The label of a changed function, for a request that brings no labels. */
  labelOf(functionId: string): Label;
}

/** The commit cannot be audited, however often it is tried. */
export class UnboundCommitError extends InputError {}

const CVE_ID = /^CVE-\d+-\d+$/i;

export function openTarget(request: AuditRequest, options: SnapshotOptions = {}): Promise<AuditTarget> {
  return 'case' in request ? openCase(request.case, options) : openCommit(request, options);
}

async function openCommit(request: CommitRequest, options: SourceOptions): Promise<AuditTarget> {
  const { repo } = request;
  const { fix, parent } = await resolveCommits(request, options);
  const at = (revision: string): Source => ({ type: 'git', repo, revision });
  const project = projectOf(repo);
  return {
    fix: await openFix({ vulnerable: at(parent), fixed: at(fix) }, options),
    names: {
      repo: withoutCredentials(repo),
      project,
      fix_sha: fix,
      parent_sha: parent,
      fix_date: await fixDateOf({ fixed: at(fix) }, options),
    },
    labelOf: (functionId) => ({ dataset: project, instance: `${fix.slice(0, 12)}:${functionId}` }),
  };
}

async function openCase(given: CaseRequest['case'], options: SnapshotOptions): Promise<AuditTarget> {
  // A worker opens no repository: its coordinator has resolved the commits and supplies both trees.
  const item = options.supplier ? given : await withCommitIds(given, options);
  const fix = options.supplier
    ? await openFixOnDisk(item, openSnapshots(options))
    : await openFix(item, options);
  const { id, aliases, project, cwe, vulnerable, fixed } = item;
  const cve = [id, ...aliases].find((name) => CVE_ID.test(name));
  return {
    fix,
    names: {
      repo: originOf(fixed) ?? project,
      project,
      fix_sha: await revisionOf(fixed, fix.after),
      parent_sha: await revisionOf(vulnerable, fix.before),
      fix_date: options.supplier ? undefined : await fixDateOf(item, options),
      ...(fixed.type !== 'git' && { source: fixed.type }),
    },
    labelOf: (functionId) => ({ dataset: project, instance: `${id}:${functionId}`, cve, cwe }),
  };
}

/** The case with each git revision written as a full commit id. */
export async function withCommitIds(
  item: CaseRequest['case'],
  options?: SourceOptions,
): Promise<CaseRequest['case']> {
  const resolved = async (source: Source): Promise<Source> => {
    if (source.type !== 'git') return source;
    const repository = await openRepository(source.repo, options);
    return { ...source, revision: await repository.resolve(source.revision) };
  };
  return { ...item, vulnerable: await resolved(item.vulnerable), fixed: await resolved(item.fixed) };
}

/** A zip has none, since its path says nothing to a reader on another machine. */
function originOf(source: Source): string | undefined {
  if (source.type === 'git') return withoutCredentials(source.repo);
  return source.type === 'release' ? `${source.registry}:${source.name}` : undefined;
}

async function revisionOf(source: Source, tree: Tree): Promise<string> {
  if (source.type === 'git') return source.revision;
  return source.type === 'release' ? source.version : (await tree.onDisk()).digest;
}

export function projectOf(repo: string): string {
  const { owner, name } = repositoryName(repo);
  return isRemote(repo) ? `${owner}/${name}` : name;
}

/** The full ids of a fix commit and of its first parent. */
export async function resolveCommits(
  request: CommitRequest,
  options?: SourceOptions,
): Promise<{ fix: string; parent: string }> {
  const repository = await openRepository(request.repo, options);
  const fix = await repository.resolve(request.fix).catch((cause: unknown) => {
    const unknown = errorCode(cause) === 'unknown-commit';
    throw unknown ? new UnboundCommitError(errorMessage(cause), { cause }) : cause;
  });
  const [parent] = await repository.parents(fix);
  if (!parent)
    throw new UnboundCommitError(`commit ${fix} has no parent, so there is no vulnerable revision`);
  return { fix, parent: await repository.resolve(parent) };
}
