import { errorMessage, InputError, SetupError } from '../../errors/index.js';
import type { SourceOptions } from '../case.js';
import { judgeCase } from '../case-faults.js';
import { yearsInIds } from '../formats/advisory.js';
import { type CaseLine, caseFromLine } from '../formats/case-line.js';
import type { SnapshotStore } from '../snapshots/snapshot-store.js';
import type { Drop, FixLine, JudgeFix } from './candidate.js';
import { commitFix, linkedCommits } from './commit-fix.js';
import { type FeedEcosystem, feedEcosystem } from './feed-ecosystems.js';
import type { MergedAdvisory } from './merge-aliases.js';
import { fixedReleases, releaseFix } from './release-fix.js';

const EMBEDDED_MALICIOUS_CODE = 'CWE-506';
/** After these, the linked commits are not the fix, and the releases may still show it. */
const TRY_RELEASES = ['version_only_fix', 'no_labels', 'same_revisions', 'several_commits', 'unavailable'];

export interface CaseOptions {
  ecosystems: readonly FeedEcosystem[];
  /** The first day, as YYYY-MM-DD. */
  since?: string;
  allowNoCwe?: boolean;
  sources: SourceOptions;
  /** Without a store, no code is read and nothing is downloaded. */
  snapshots?: SnapshotStore;
}

/** `dated_by` says whose date `fix_date` is. An advisory may be much later than its fix. */
export type FeedLine = Partial<CaseLine> &
  Pick<CaseLine, 'id'> & { dated_by: 'commit' | 'release' | 'advisory' | null };

/** The case of one advisory, or the step at which it fell out. The steps that need no download come first. */
export async function feedCase(merged: MergedAdvisory, options: CaseOptions): Promise<FeedLine | Drop> {
  const { since = '' } = options;
  const ecosystemOf = ({ package: from }: MergedAdvisory['affected'][number]): FeedEcosystem | undefined =>
    options.ecosystems.find((wanted) => wanted === feedEcosystem(from?.ecosystem ?? ''));
  const ecosystem = merged.affected.map(ecosystemOf).find(Boolean);
  if (ecosystem === undefined) return { reason: 'other_ecosystem' };
  const advisory = {
    ...merged,
    affected: merged.affected.filter((entry) => !entry.package || ecosystemOf(entry)),
  };
  const { id, aliases, cwe, severity, published } = advisory;
  if (cwe.includes(EMBEDDED_MALICIOUS_CODE)) return { reason: 'malware' };
  const years = yearsInIds([id, ...aliases]).sort();
  const latest = published.at(-1) ?? `${years.at(-1) ?? 9999}-12-31`;
  if (latest < since) return { reason: 'published_earlier' };
  if (!linkedCommits(advisory) && fixedReleases(advisory).length === 0) return { reason: 'no_fix' };
  if (cwe.length === 0 && !options.allowNoCwe) return { reason: 'no_cwe' };

  const fix = await fixOf(advisory, options);
  if ('reason' in fix) return fix;
  const [firstDay] = published;
  const year = firstDay === undefined ? years[0] : Number(firstDay.slice(0, 4));
  const line = { id, aliases, ecosystem, cwe, severity, year, ...fix };
  if (fix.fix_date !== undefined) return { ...line, dated_by: fix.repo ? 'commit' : 'release' };
  // Databases take in old advisories under new dates, which an id of two or more years before betrays.
  const date = year !== undefined && (years[0] ?? year) >= year - 1 ? firstDay : undefined;
  if (date === undefined) return since ? { reason: 'undated' } : { ...line, dated_by: null };
  return date < since
    ? { reason: 'fixed_earlier', detail: date }
    : { ...line, fix_date: date, dated_by: 'advisory' };
}

async function fixOf(
  advisory: MergedAdvisory,
  { since, sources, snapshots }: CaseOptions,
): Promise<FixLine | Drop> {
  const judge: JudgeFix = async (fix) => {
    const item = caseFromLine({ id: advisory.id, cwe: [], ...fix }, advisory.id, '.');
    if (!snapshots) return { labels: [] };
    const { labels, fault } = await judgeCase(item, snapshots, sources);
    return fault ? { reason: fault.kind, detail: fault.message } : { labels };
  };
  const commits = linkedCommits(advisory);
  let byCommit: FixLine | Drop | undefined;
  if (commits && snapshots) byCommit = await commitFix(commits, { sources, since, judge }).catch(asDrop);
  else if (commits?.shas.length === 1) byCommit = { repo: commits.repo, fixed_sha: commits.shas[0] };
  else if (commits)
    byCommit = { reason: 'several_commits', detail: 'only the code shows how they are related' };
  if (byCommit && !('reason' in byCommit && TRY_RELEASES.includes(byCommit.reason))) return byCommit;

  const offline = sources.offline || !snapshots;
  const byRelease = await releaseFix(fixedReleases(advisory), { sources: { offline }, since, judge }).catch(
    asDrop,
  );
  const isUseless = 'reason' in byRelease && ['no_fix', 'unavailable'].includes(byRelease.reason);
  return isUseless ? (byCommit ?? byRelease) : byRelease;
}

/** One project that is gone must not end the feed, but a machine that lacks a program does. */
function asDrop(error: unknown): Drop {
  if (error instanceof SetupError) throw error;
  return {
    reason: error instanceof InputError ? 'unavailable' : 'download_failed',
    detail: errorMessage(error),
  };
}
