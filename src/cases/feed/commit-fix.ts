import { InputError } from '../../errors/index.js';
import type { SourceOptions } from '../case.js';
import { commitDate } from '../case-history.js';
import { fixCommits } from '../formats/advisory.js';
import { dayOf } from '../formats/fields.js';
import { repositoryName } from '../git/clone-location.js';
import { type GitRepository, openRepository } from '../git/repository.js';
import { git, tryGit } from '../git/run-git.js';
import type { Drop, FixLine, JudgeFix } from './candidate.js';
import type { MergedAdvisory } from './merge-aliases.js';

const MAX_COMMITS = 20;
/** Commits further apart are more likely a fault's origin and its fix, or two fixes. */
const MAX_SERIES_DAYS = 90;
const DAY_MS = 86_400_000;
const FORGE_REPOSITORY = /^https?:\/\/(?:www\.)?(?:github|gitlab)\.com\/[^/]+\/[^/#?]+/i;
const BACKPORT = /cherry.picked from|\bback-?port|^\[(?:release|stable|v?\d+\.)[^\]]*\]/i;

export interface LinkedCommits {
  repo: string;
  shas: string[];
}

interface Part {
  sha: string;
  date: Date;
  labels: string[];
  isBackport: boolean;
}

/** The fix commits that an advisory links in the affected project. Those of other projects are left out. */
export function linkedCommits(advisory: MergedAdvisory): LinkedCommits | undefined {
  const nameOf = (url: string): { owner: string; name: string } => repositoryName(url.toLowerCase());
  const homes = advisory.references
    .flatMap(({ type, url }) => (type === 'PACKAGE' && url.match(FORGE_REPOSITORY)?.[0]) || [])
    .map(nameOf);
  // A project that moved or was renamed keeps its name or its owner.
  const likeness = (repo: string): number => {
    const { owner, name } = nameOf(repo);
    return Math.max(...homes.map((home) => 2 * Number(home.name === name) + Number(home.owner === owner)), 0);
  };
  const links = fixCommits(advisory);
  const repo = links.toSorted((a, b) => likeness(b.repo) - likeness(a.repo))[0]?.repo;
  if (repo === undefined || (homes.length > 0 && likeness(repo) === 0)) return undefined;
  return {
    repo,
    shas: links.filter((link) => nameOf(link.repo).name === nameOf(repo).name).map(({ sha }) => sha),
  };
}

/**
 * One fix from the linked commits. Commits that follow each other are its parts, and those on other
 * branches are backports. Its date is that of the first of all, since the fix is public from then.
 */
export async function commitFix(
  { repo, shas }: LinkedCommits,
  { sources, since, judge }: { sources: SourceOptions; since?: string; judge: JudgeFix },
): Promise<FixLine | Drop> {
  if (shas.length > MAX_COMMITS)
    return { reason: 'several_commits', detail: `it links ${shas.length} commits` };
  const repository = await openRepository(repo, sources);
  const dated = await datedCommits(repository, shas);
  const isEarly = ({ date }: Pick<Part, 'date'>): boolean => dayOf(date) < (since ?? '');
  const early = ({ date }: Pick<Part, 'date'>): Drop => ({ reason: 'fixed_earlier', detail: dayOf(date) });
  // This spares the snapshots of an old fix.
  if (dated[0] && dated.every(isEarly)) return early(dated[0]);

  const parts: Part[] = [];
  const drops: Drop[] = [];
  for (const { sha, date } of dated) {
    const verdict = await judge({ repo, fixed_sha: sha });
    const text = (await git(repository.gitDir, ['cat-file', 'commit', sha])).toString();
    const isBackport = BACKPORT.test(text.slice(text.indexOf('\n\n') + 2));
    // A commit that only adds tests or raises the version is no part, but one that cannot be read may be.
    if (!('reason' in verdict)) parts.push({ sha, date, isBackport, labels: verdict.labels });
    else if (verdict.reason === 'label_missing_from_clone') return verdict;
    else drops.push(verdict);
  }
  const [earliest] = parts;
  if (earliest === undefined) return drops[0] ?? { reason: 'no_fix' };

  const series = await mainSeries(repository, parts);
  const [first = earliest, last = earliest] = [series[0], series.at(-1)];
  const days = Math.round((last.date.getTime() - first.date.getTime()) / DAY_MS);
  if (days > MAX_SERIES_DAYS) return { reason: 'several_commits', detail: `they are ${days} days apart` };
  if (isEarly(earliest)) return early(earliest);
  const fix = { repo, fixed_sha: last.sha, fix_date: dayOf(earliest.date) };
  if (first === last) return fix;
  // Other work may lie between the parts, so the labels are those of the parts alone.
  const files = [...new Set(series.flatMap(({ labels }) => labels))].sort();
  const whole = { ...fix, vulnerable_sha: await repository.resolve(`${first.sha}^`), files };
  const verdict = await judge(whole);
  return 'reason' in verdict ? verdict : whole;
}

/** Oldest first. A link often names a commit of a fork or of a squashed branch, which the project lacks. */
async function datedCommits(
  repository: GitRepository,
  shas: string[],
): Promise<Pick<Part, 'sha' | 'date'>[]> {
  const commits: Pick<Part, 'sha' | 'date'>[] = [];
  const errors: InputError[] = [];
  for (const given of shas) {
    try {
      const sha = await repository.resolve(given);
      commits.push({ sha, date: await commitDate(repository.gitDir, sha) });
    } catch (error) {
      if (!(error instanceof InputError && error.code === 'unknown-commit')) throw error;
      errors.push(error);
    }
  }
  if (commits.length === 0) throw errors[0];
  return commits.sort((a, b) => a.date.getTime() - b.date.getTime());
}

/** The commits of one branch, in their order. The original goes before a backport, and then the longer series. */
async function mainSeries(repository: GitRepository, parts: Part[]): Promise<Part[]> {
  if (parts.length === 1) return parts;
  await repository.deepen(parts.map(({ sha }) => sha));
  const isAncestor = async (sha: string, of: string): Promise<boolean> =>
    (await tryGit(repository.gitDir, ['merge-base', '--is-ancestor', sha, of])).exitCode === 0;

  const ancestors = new Map(parts.map((part): [Part, Part[]] => [part, []]));
  const mergedIn = new Set<Part>();
  for (const [part, before] of ancestors) {
    for (const other of parts) {
      if (other === part || !(await isAncestor(other.sha, part.sha))) continue;
      before.push(other);
      // A merge's diff holds the commits that it brings in.
      if (!(await isAncestor(other.sha, `${part.sha}^`))) mergedIn.add(other);
    }
  }
  const depth = (part: Part): number => ancestors.get(part)?.length ?? 0;
  const backports = (series: Part[]): number => Number(series.some(({ isBackport }) => isBackport));
  const tips = parts.filter((part) => ![...ancestors.values()].flat().includes(part));
  return (
    tips
      .map((tip) => [...(ancestors.get(tip) ?? []), tip].filter((part) => !mergedIn.has(part)))
      .map((series) => series.sort((a, b) => depth(a) - depth(b)))
      .sort((a, b) => backports(a) - backports(b) || b.length - a.length)[0] ?? parts
  );
}
