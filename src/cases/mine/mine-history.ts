import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../errors/index.js';
import { withoutCredentials } from '../../host/index.js';
import type { SourceOptions } from '../case.js';
import { findMirror, isRemote } from '../git/clone-location.js';
import { openRepository } from '../git/repository.js';
import { git } from '../git/run-git.js';
import { labelsFromChanges } from '../labels.js';
import { differsInVersionOnly } from '../version-change.js';
import { ADVISORY_ID, type Assessment, assessCommit, PRIVATE_FORK, PROPOSED_FROM } from './fix-signs.js';
import { type Commit, changedLines, changedPaths, type FileDiff, listCommits } from './read-history.js';

const COMMITS_AT_ONCE = 200;
/** A commit that changes more says too little about where a fault was. */
const MAX_LABELS = 20;
const MAX_PATHS = 100;

export interface MineOptions {
  /** A branch, tag or commit. The default is HEAD. */
  revision?: string;
  since?: string;
  minScore?: number;
  /** Ignores advisory ids and the mark of a private fork, to measure what is found without them. */
  hideIds?: boolean;
  sources?: SourceOptions;
  onProgress?(done: number, total: number): void;
}

export interface Proposal extends Assessment, Pick<Commit, 'sha' | 'day'> {
  subject: string;
  /** The source files that it changes. */
  files: string[];
}

export interface Mining {
  commits: number;
  /** Commits that were judged by their message alone, since the clone lacks their files. */
  unread: number;
  isShallow: boolean;
  /** The best first. */
  proposals: Proposal[];
}

/** The commits of a local history that look like security fixes. The clone is only read. */
export async function mineHistory(repo: string, options: MineOptions = {}): Promise<Mining> {
  const { revision = 'HEAD', since = '', minScore = PROPOSED_FROM, hideIds, sources } = options;
  if (isRemote(repo) && !findMirror(repo, sources?.mirrors ?? []))
    throw new InputError(
      `${withoutCredentials(repo)} has no local clone. Clone it, and give its path or --mirror.`,
    );
  const { gitDir, resolve } = await openRepository(repo, sources);
  const commits = (await listCommits(gitDir, await resolve(revision))).filter(({ day }) => day >= since);
  const shown = (text: string): string =>
    hideIds ? text.replace(ADVISORY_ID, '').replace(PRIVATE_FORK, '') : text;

  const found = new Map<Commit, Proposal>();
  let unread = 0;
  for (let start = 0; start < commits.length; start += COMMITS_AT_ONCE) {
    const batch = commits.slice(start, start + COMMITS_AT_ONCE);
    const paths = await changedPaths(gitDir, batch);
    const labelsOf = ({ sha }: Commit): string[] => labelsAmong(paths.get(sha) ?? []);
    // A merge's lines are judged in the commits that it brings in, so only its own message can speak for it.
    const candidates = batch
      .filter((commit) => labelsOf(commit).length > 0)
      .filter(
        ({ parents, message }) => parents.length === 1 || assessCommit(shown(message), []).score >= minScore,
      );
    const lines = await changedLines(gitDir, candidates);
    unread += candidates.filter(({ sha }) => !lines.has(sha)).length;
    for (const commit of candidates) {
      const { sha, day, message } = commit;
      const diffs = (lines.get(sha) ?? []).map((diff) => ({ ...diff, added: diff.added.map(shown) }));
      const assessment = assessCommit(shown(message), diffs);
      if (assessment.score < minScore) continue;
      const files = labelsOf(commit).filter(
        (path) => !diffs.some((diff) => diff.path === path && isVersion(diff)),
      );
      const [subject = ''] = message.split(/\r?\n/);
      if (files.length > 0) found.set(commit, { ...assessment, sha, day, subject, files });
    }
    options.onProgress?.(start + batch.length, commits.length);
  }
  const proposals = (await withoutMergedParts(gitDir, found)).sort((a, b) => b.score - a.score);
  return { commits: commits.length, unread, isShallow: existsSync(join(gitDir, 'shallow')), proposals };
}

function labelsAmong(paths: string[]): string[] {
  if (paths.length > MAX_PATHS) return [];
  const changes = paths.map((path) => ({ path, type: 'modified' as const, renamed: false }));
  const labels = labelsFromChanges(changes, 'vulntrial');
  return labels.length > MAX_LABELS ? [] : labels;
}

/** A release's commit often names the advisories that earlier commits fixed. */
function isVersion({ path, added, removed }: FileDiff): boolean {
  return differsInVersionOnly(path, removed.join('\n'), added.join('\n'));
}

/** A proposed merge holds the whole fix, so the commits that it brings in are not proposed again. */
async function withoutMergedParts(gitDir: string, found: Map<Commit, Proposal>): Promise<Proposal[]> {
  const merged = new Set<string>();
  for (const { sha, parents } of found.keys()) {
    if (parents.length === 1) continue;
    const parts = (await git(gitDir, ['rev-list', `${parents[0]}..${sha}`, '--'])).toString().split('\n');
    for (const part of parts) if (part !== sha) merged.add(part);
  }
  return [...found.values()].filter(({ sha }) => !merged.has(sha));
}
