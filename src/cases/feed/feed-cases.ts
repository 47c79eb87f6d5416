import pLimit from 'p-limit';
import type { Advisory } from '../formats/advisory.js';
import { openSnapshots } from '../snapshots/snapshot-store.js';
import { DROP_REASONS, type Drop, type DropReason } from './candidate.js';
import { linkedCommits } from './commit-fix.js';
import { type CaseOptions, type FeedLine, feedCase } from './feed-case.js';
import { type MergedAdvisory, mergeAliases } from './merge-aliases.js';
import { readOsvExport } from './osv-export.js';
import type { Records } from './parse-records.js';
import { readDatabase } from './read-database.js';

const PROJECTS_AT_ONCE = 4;

export interface FeedOptions extends Omit<CaseOptions, 'snapshots'> {
  /** Local copies or clones of databases, in place of OSV's exports. */
  from?: readonly string[];
  osvUrl?: string;
  /** False reads the records alone, and leaves the cases unchecked. */
  readCode?: boolean;
  onProgress?(done: number, total: number): void;
}

export interface Feed {
  /** The records that were read. Each gave a case or is in `dropped`. */
  records: number;
  /** How many of them came from OSV in this run. */
  downloaded: number;
  /** The steps at which records fell out, in order. */
  steps: { reason: DropReason; dropped: number; left: number }[];
  cases: FeedLine[];
  dropped: (Drop & { id: string })[];
}

/** Cases from advisory databases, newest first, with an account of every record that gave none. */
export async function feedCases(options: FeedOptions): Promise<Feed> {
  const { records, unreadable, downloaded } = await readRecords(options);
  const dropped: Feed['dropped'] = unreadable.map((entry) => ({ ...entry, reason: 'unreadable' }));
  const current = currentRecords(records, dropped);
  const advisories = mergeAliases(current);
  const leading = new Set(advisories.map(({ id }) => id));
  for (const { id } of current) if (!leading.has(id)) dropped.push({ id, reason: 'alias' });

  const outcomes = await outcomesOf(advisories, options);
  const byFix = new Map<string, FeedLine>();
  for (const advisory of advisories) {
    const { id } = advisory;
    const outcome = outcomes.get(advisory) ?? { reason: 'no_fix' };
    if ('reason' in outcome) {
      dropped.push({ id, ...outcome });
      continue;
    }
    const key = outcome.fixed_sha ?? JSON.stringify([outcome.package, outcome.fixed_version]);
    const twin = byFix.get(key);
    if (twin) dropped.push({ id, reason: 'same_fix', detail: twin.id });
    // The labels cover every fault that the fix mends, so the question has to name them all.
    if (twin && outcome.cwe) twin.cwe = [...new Set([...(twin.cwe ?? []), ...outcome.cwe])];
    if (!twin) byFix.set(key, outcome);
  }
  const cases = [...byFix.values()].sort((a, b) => (b.fix_date ?? '').localeCompare(a.fix_date ?? ''));
  const total = records.length + unreadable.length;
  return { records: total, downloaded, steps: stepsOf(total, dropped), cases, dropped };
}

async function readRecords({
  from,
  ecosystems,
  osvUrl,
  sources,
}: FeedOptions): Promise<Records & { downloaded: number }> {
  const parts: (Records & { downloaded?: number })[] = [];
  for (const path of from ?? []) parts.push(await readDatabase(path));
  for (const ecosystem of from ? [] : new Set(ecosystems))
    parts.push(await readOsvExport(ecosystem, { osvUrl, offline: sources.offline }));
  return {
    records: parts.flatMap(({ records }) => records),
    unreadable: parts.flatMap(({ unreadable }) => unreadable),
    downloaded: parts.reduce((total, { downloaded = 0 }) => total + downloaded, 0),
  };
}

/** The newest copy of each record, unless it is withdrawn. GitHub withdraws duplicates, so their aliases stay. */
function currentRecords(records: Advisory[], dropped: Feed['dropped']): Advisory[] {
  const time = ({ modified }: Advisory): number => Date.parse(modified ?? '') || 0;
  const seen = new Set<string>();
  return records
    .toSorted((a, b) => time(b) - time(a))
    .filter(({ id, withdrawn }) => {
      const reason = seen.has(id) ? 'repeated' : withdrawn && 'withdrawn';
      seen.add(id);
      if (reason) dropped.push({ id, reason });
      return !reason;
    });
}

/** A project's advisories take turns, since one download can cut the shallow history that another needs. */
async function outcomesOf(
  advisories: MergedAdvisory[],
  options: FeedOptions,
): Promise<Map<MergedAdvisory, FeedLine | Drop>> {
  const snapshots = options.readCode === false ? undefined : openSnapshots(options.sources);
  const projects = new Map<string, MergedAdvisory[]>();
  for (const advisory of advisories) {
    const project = linkedCommits(advisory)?.repo ?? advisory.id;
    projects.set(project, [...(projects.get(project) ?? []), advisory]);
  }
  const outcomes = new Map<MergedAdvisory, FeedLine | Drop>();
  await pLimit(PROJECTS_AT_ONCE).map(projects.values(), async (ofProject) => {
    for (const advisory of ofProject) {
      outcomes.set(advisory, await feedCase(advisory, { ...options, snapshots }));
      options.onProgress?.(outcomes.size, advisories.length);
    }
  });
  return outcomes;
}

function stepsOf(total: number, drops: Drop[]): Feed['steps'] {
  let left = total;
  return (Object.keys(DROP_REASONS) as DropReason[]).flatMap((reason) => {
    const dropped = drops.filter((drop) => drop.reason === reason).length;
    left -= dropped;
    return dropped > 0 ? { reason, dropped, left } : [];
  });
}
