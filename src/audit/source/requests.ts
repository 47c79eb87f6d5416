import { posix } from 'node:path';
import { type Case, pinCommits, type SourceOptions } from '../../cases/index.js';
import { InputError } from '../../errors/index.js';
import type { Label } from '../model/binding.js';
import { cleanRevision, loadInstances, repositoryLocation } from './instances.js';
import { resolveCommits } from './open-target.js';

export type Recipe = Partial<Record<'setup' | 'build' | 'run' | 'control', string>>;

interface RequestOptions {
  /** Left out: every function that the fix changed. */
  labels?: Label[];
  /** Files and folders that are tests or drivers, beyond those that are known by name. */
  testPaths?: string[];
  recipe?: Recipe;
}

/** A fix commit, whose first parent is the vulnerable revision. */
export interface CommitRequest extends RequestOptions {
  repo: string;
  fix: string;
}

/** It holds only what the audit reads, so that moving a case within its file does not make another trial. */
export interface CaseRequest extends RequestOptions {
  case: Pick<Case, 'id' | 'aliases' | 'project' | 'cwe' | 'vulnerable' | 'fixed'>;
}

/** What one trial audits. It is plain JSON, and its hash is part of the trial's key. */
export type AuditRequest = CommitRequest | CaseRequest;

/** Give one of: `cases`; `repo` with `fix`; `instances`. */
export interface AuditTargets {
  cases?: readonly Case[];
  /** A URL, a path or GitHub's `owner/name`. */
  repo?: string;
  fix?: string;
  /** The path of a file of a dataset's instances. */
  instances?: string;
  testPaths?: string[];
}

export async function requestsFrom(targets: AuditTargets, source?: SourceOptions): Promise<AuditRequest[]> {
  const testPaths = targets.testPaths?.map((path) => posix.normalize(path));
  return (await readTargets(targets, source)).map((request) => ({ ...request, testPaths }));
}

async function readTargets(
  { cases, repo, fix, instances }: AuditTargets,
  source?: SourceOptions,
): Promise<AuditRequest[]> {
  const kinds = [cases, repo ?? fix, instances].filter((given) => given !== undefined);
  if (kinds.length === 1) {
    if (cases) return (await pinCommits(cases, source)).map(caseRequest);
    if (instances !== undefined) return loadInstances(instances);
    if (repo !== undefined && fix !== undefined) {
      const location = repositoryLocation(repo);
      // A name such as HEAD means another commit tomorrow.
      const commits = await resolveCommits({ repo: location, fix: cleanRevision(fix) }, source);
      return [{ repo: location, fix: commits.fix }];
    }
  }
  throw new InputError(
    'Give a repository and its fix commit, or an instances file, or cases, or a package and two versions.',
  );
}

function caseRequest({ id, aliases, project, cwe, vulnerable, fixed }: Case): CaseRequest {
  return { case: { id, aliases, project, cwe, vulnerable, fixed } };
}
