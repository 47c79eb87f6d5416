import { z } from 'zod';
import { findCwe } from '../../cwe/index.js';
import { InputError } from '../../errors/index.js';
import type { Case } from '../case.js';
import { repositoryName } from '../git/clone-location.js';
import { type CaseLine, caseFromLine } from './case-line.js';

export const list = <Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> =>
  z.preprocess((value) => value ?? [], z.array(item));

const rangeSchema = z.object({
  type: z.string(),
  repo: z.string().nullish(),
  events: list(z.object({ introduced: z.coerce.string().optional(), fixed: z.string().nullish() })),
});

const affectedSchema = z.object({
  package: z.object({ ecosystem: z.string(), name: z.string().nullish() }).nullish(),
  versions: list(z.coerce.string()),
  ranges: list(rangeSchema),
});

/** The part of an OSV record that cases and forged tasks need. */
export const advisorySchema = z.object({
  id: z.string(),
  aliases: list(z.string()),
  summary: z.string().nullish(),
  details: z.string().nullish(),
  withdrawn: z.string().nullish(),
  modified: z.string().nullish().catch(null),
  published: z.string().nullish(),
  references: list(z.object({ type: z.string().optional(), url: z.string() })),
  affected: list(affectedSchema),
  database_specific: z
    .object({
      cwe_ids: list(z.string()),
      severity: z.string().nullish().catch(null),
      nvd_published_at: z.string().nullish().catch(null),
    })
    .nullish(),
});
export type Advisory = z.infer<typeof advisorySchema>;

export type SkipReason = 'withdrawn' | 'no fix commit' | 'several fix commits' | 'duplicate' | 'unreadable';

export interface SkippedAdvisory {
  id: string;
  reason: SkipReason;
  detail?: string;
}

export type ImportedCase = Partial<CaseLine> & Pick<CaseLine, 'id' | 'cwe'>;

interface FixCommit {
  repo: string;
  sha: string;
}

const REPOSITORY = /(https?:\/\/[^/]+\/[^?#]+?)(?:\/-)?/.source;
const WITHIN_PULL_REQUEST = /(?:\/(?:pull|merge_requests)\/\d+)?/.source;
const COMMIT = /\/(?:commits?|\+)\/([0-9a-f]{7,40})/.source;
const ENDING = /(?:\.patch|\.diff|\/)?(?:[?#].*)?/.source;
const COMMIT_URL = new RegExp(`^${REPOSITORY}${WITHIN_PULL_REQUEST}${COMMIT}${ENDING}$`, 'i');
const DOWNLOADABLE = /^(pypi|npm|go)$/i;
const FINAL_RELEASE = /^v?[\d.]+$/;
const ECOSYSTEMS: Record<string, string> = { 'crates.io': 'cargo', packagist: 'composer' };

/** The line of a case file for the advisory's one fix commit. */
export function lineFromAdvisory(advisory: Advisory): ImportedCase | SkippedAdvisory {
  const { id, aliases, withdrawn, database_specific: details } = advisory;
  if (withdrawn) return { id, reason: 'withdrawn', detail: withdrawn.slice(0, 10) };
  const [fix, ...others] = fixCommits(advisory);
  if (fix === undefined) return { id, reason: 'no fix commit' };
  const detail = [fix, ...others].map(({ sha }) => sha.slice(0, 12)).join(', ');
  if (others.length > 0) return { id, reason: 'several fix commits', detail };
  const ecosystem = advisory.affected[0]?.package?.ecosystem.toLowerCase();
  return {
    id,
    aliases,
    ecosystem: ecosystem && (ECOSYSTEMS[ecosystem] ?? ecosystem),
    repo: fix.repo,
    cwe: (details?.cwe_ids ?? []).flatMap((cwe) => findCwe(cwe)?.id ?? []),
    fixed_sha: fix.sha,
    severity: details?.severity?.toLowerCase(),
    year: yearOf(advisory),
  };
}

/** The case of an advisory in `file`: its one fix commit, or else the releases on either side of the fix. */
export function caseOfAdvisory(advisory: Advisory, file: string, { releases = false } = {}): Case {
  if (advisory.withdrawn) throw new InputError(`${file}: ${advisory.id} was withdrawn`);
  const byCommit = releases ? undefined : lineFromAdvisory(advisory);
  const skipped = byCommit && 'reason' in byCommit ? `${byCommit.reason}, and ` : '';
  const line = byCommit && !skipped ? byCommit : releasePair(advisory);
  if (line) return caseFromLine(line, file, '.');
  throw new InputError(
    `${file}: ${skipped}no release is listed before the fixed one. Add --repo and --fix, or --package and --versions.`,
  );
}

/** As Markdown. Nothing when the record has no prose. */
export function advisoryText({ id, summary, details }: Advisory): string | undefined {
  if (!summary && !details) return undefined;
  return [`# ${summary ?? id}`, details].filter(Boolean).join('\n\n');
}

function releasePair({ id, aliases, affected, database_specific }: Advisory): object | undefined {
  const order = new Intl.Collator('en', { numeric: true }).compare;
  for (const { package: from, versions, ranges } of affected) {
    const fixed = ranges
      .filter(({ type }) => type !== 'GIT')
      .flatMap(({ events }) => events.flatMap((event) => event.fixed ?? []))
      .sort(order)
      .at(-1);
    if (!from?.name || !DOWNLOADABLE.test(from.ecosystem) || !fixed) continue;
    const vulnerable = versions
      .filter((version) => FINAL_RELEASE.test(version) && order(version, fixed) < 0)
      .sort(order)
      .at(-1);
    if (!vulnerable) continue;
    return {
      id,
      aliases,
      cwe: (database_specific?.cwe_ids ?? []).filter(findCwe),
      package: { registry: from.ecosystem, name: from.name },
      vulnerable_version: vulnerable,
      fixed_version: fixed,
    };
  }
  return undefined;
}

/**
 * Commits that the record marks as fixes; failing that, any that it links, as GitHub's records do.
 * The end of a git range comes after those, since converted CVE records put the release's commit there.
 */
export function fixCommits({ references, affected }: Pick<Advisory, 'references' | 'affected'>): FixCommit[] {
  const gitRanges = affected.flatMap(({ ranges }) => ranges).filter(({ type }) => type === 'GIT');
  const starts = gitRanges.flatMap(({ events }) => events.flatMap(({ introduced }) => introduced ?? []));
  const ends = gitRanges.flatMap(({ repo, events }) =>
    events.flatMap(({ fixed }) => (repo && fixed ? { repo, sha: fixed } : [])),
  );
  const links = references.flatMap(({ type, url }) => {
    const [, repo, sha] = url.match(COMMIT_URL) ?? [];
    return repo && sha && type !== 'INTRODUCED' ? { repo, sha: sha.toLowerCase(), type } : [];
  });
  const others = links.filter(({ sha }) => !starts.some((start) => start.startsWith(sha)));
  // A link into another project shows a report or a user of the code, and not its fix.
  const nameOf = ({ repo }: FixCommit): string => repositoryName(repo).name.toLowerCase();
  const inProject = others.filter((link) => ends.some((end) => nameOf(end) === nameOf(link)));
  const addsToRanges = inProject.some(({ sha }) => !ends.some((end) => end.sha.startsWith(sha)));
  const candidates: FixCommit[][] = [
    links.filter(({ type }) => type === 'FIX'),
    addsToRanges ? inProject : [],
    ends,
    others,
  ];
  const commits = (candidates.find((found) => found.length > 0) ?? [])
    .map(({ repo, sha }) => ({ repo, sha: sha.toLowerCase() }))
    .sort((a, b) => b.sha.length - a.sha.length);
  // One commit is often linked twice, once abbreviated.
  return commits.filter(
    ({ sha }, index) => commits.findIndex((other) => other.sha.startsWith(sha)) === index,
  );
}

/** Go's records are stored with the year 1 until they are served, so the id is the second source. */
function yearOf({ published, id, aliases }: Advisory): number | undefined {
  const year = published?.match(/^(19|20)\d\d/)?.[0];
  return year === undefined ? yearsInIds([id, ...aliases])[0] : Number(year);
}

/** The years in ids such as CVE-2021-44906. */
export function yearsInIds(ids: readonly string[]): number[] {
  return ids.flatMap((id) => id.match(/(?<=[A-Z]-)(19|20)\d\d(?=-)/)?.[0] ?? []).map(Number);
}
