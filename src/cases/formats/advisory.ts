import { z } from 'zod';
import { findCwe } from '../../cwe/index.js';
import type { CaseLine } from './case-line.js';

const list = <Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> =>
  z.preprocess((value) => value ?? [], z.array(item));

const rangeSchema = z.object({
  type: z.string(),
  repo: z.string().optional(),
  events: list(z.object({ fixed: z.string().optional() })),
});

/** The part of an OSV record that a case needs. */
export const advisorySchema = z.object({
  id: z.string(),
  aliases: list(z.string()),
  withdrawn: z.string().nullish(),
  published: z.string().nullish(),
  references: list(z.object({ type: z.string().optional(), url: z.string() })),
  affected: list(
    z.object({ package: z.object({ ecosystem: z.string() }).nullish(), ranges: list(rangeSchema) }),
  ),
  database_specific: z
    .object({ cwe_ids: list(z.string()), severity: z.string().nullish().catch(null) })
    .nullish(),
});
export type Advisory = z.infer<typeof advisorySchema>;

export type SkipReason = 'withdrawn' | 'no fix commit' | 'several fix commits' | 'duplicate';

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

const COMMIT_URL =
  /^(https?:\/\/[^/]+\/[^?#]+?)(?:\/-)?(?:\/(?:pull|merge_requests)\/\d+)?\/(?:commits?|\+)\/([0-9a-f]{7,40})(?:\.patch|\.diff|\/)?(?:[?#].*)?$/i;
const ECOSYSTEMS: Record<string, string> = { 'crates.io': 'cargo', packagist: 'composer' };

export function caseFromAdvisory(advisory: Advisory): ImportedCase | SkippedAdvisory {
  const { id, aliases, withdrawn, database_specific: details } = advisory;
  if (withdrawn) return { id, reason: 'withdrawn', detail: withdrawn.slice(0, 10) };
  const [fix, ...others] = fixCommits(advisory);
  if (fix === undefined) return { id, reason: 'no fix commit' };
  if (others.length > 0) {
    return {
      id,
      reason: 'several fix commits',
      detail: [fix, ...others].map(({ sha }) => sha.slice(0, 12)).join(', '),
    };
  }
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

/** Commits that the record marks as fixes; failing that, any that it links, as GitHub's records do. */
function fixCommits({ references, affected }: Advisory): FixCommit[] {
  const linked = (keep: (type: string | undefined) => boolean): FixCommit[] =>
    references.flatMap(({ type, url }) => {
      const [, repo, sha] = url.match(COMMIT_URL) ?? [];
      return repo && sha && keep(type) ? { repo, sha } : [];
    });
  const ranges = affected
    .flatMap(({ ranges }) => ranges)
    .flatMap(({ type, repo, events }) =>
      events.flatMap(({ fixed }) => (type === 'GIT' && repo && fixed ? { repo, sha: fixed } : [])),
    );
  const candidates = [linked((type) => type === 'FIX'), ranges, linked((type) => type !== 'INTRODUCED')];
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
  const year =
    published?.match(/^(19|20)\d\d/)?.[0] ??
    [id, ...aliases].join(' ').match(/(?<=[A-Z]-)(19|20)\d\d(?=-)/)?.[0];
  return year === undefined ? undefined : Number(year);
}
