import { existsSync } from 'node:fs';
import { dirname, extname, resolve } from 'node:path';
import {
  caseFromLine,
  fixDateOf,
  lineFromCase,
  type Mining,
  mineHistory,
  openRepository,
  readReviewSheet,
  reasonsOf,
  repositoryName,
  reviewSheet,
} from '../../cases/index.js';
import { InputError } from '../../errors/index.js';
import { counted, withoutCredentials, writeAtomic } from '../../host/index.js';
import { paragraphs } from '../../tables/index.js';
import { type SourceFlags, sourceOptionsFrom } from '../options/source.js';
import { progressBar, startProgress } from '../progress.js';
import { type CaseOutputFlags, writeCaseLines } from './write-case-lines.js';

const PROPOSALS_SHOWN = 20;

interface MineFlags extends SourceFlags, CaseOutputFlags {
  revision?: string;
  since?: string;
  minScore?: number;
  hideIds?: boolean;
  sheet?: string;
  reviewed?: string;
}

export async function mine(repo: string, flags: MineFlags): Promise<void> {
  if (flags.reviewed !== undefined) return keepReviewed(repo, flags.reviewed, flags);
  const { out, revision, since, minScore, hideIds } = flags;
  const sheet = flags.sheet ?? (out && `${out.slice(0, out.length - extname(out).length)}.review.csv`);
  if (out && sheet && resolve(out) === resolve(sheet))
    throw new InputError('--out and --sheet name the same file.');
  // A sheet may hold someone's decisions.
  const inTheWay = [out, sheet].find((path) => path && existsSync(path) && !flags.force);
  if (inTheWay) throw new InputError(`${inTheWay} exists. Give --force to replace it.`);

  const progress = startProgress();
  const mining = await mineHistory(repo, {
    ...{ revision, since, minScore, hideIds },
    sources: sourceOptionsFrom(flags),
    onProgress: (done, total) => progress.show(`${progressBar(done, total)} commits`),
  }).finally(progress.done);
  const cases = mining.proposals.map((proposal) => ({
    ...caseLine(repo, { ...proposal, advisories: proposal.ids }, flags),
    fix_date: proposal.day,
    score: proposal.score,
    reasons: reasonsOf(proposal),
  }));
  if (sheet) await writeAtomic(sheet, reviewSheet(mining.proposals));
  const { commits, unread } = mining;
  const document = { commits, unread, proposed: cases.length, sheet, cases };
  await writeCaseLines(flags, cases, { document, text: describe(mining, sheet) });
}

async function keepReviewed(repo: string, sheet: string, flags: MineFlags): Promise<void> {
  const sources = { ...sourceOptionsFrom(flags), offline: true };
  const repository = await openRepository(repo, sources);
  const reviews = await readReviewSheet(sheet);
  const bySha = new Map<string, object>();
  for (const review of reviews.filter(({ keep }) => keep)) {
    const sha = await repository.resolve(review.sha);
    const fix_date = await fixDateOf({ fixed: { type: 'git', repo, revision: sha } }, sources);
    bySha.set(sha, { ...caseLine(repo, { ...review, sha }, flags), fix_date });
  }
  const cases = [...bySha.values()];
  if (cases.length === 0)
    throw new InputError(`${sheet}: no row is kept. Write yes under "keep" for each real fix.`);
  const count = (keep?: boolean): number => reviews.filter((review) => review.keep === keep).length;
  const counts = { kept: cases.length, rejected: count(false), undecided: count(undefined) };
  const text = `${counted(counts.kept, 'case')} kept, ${counts.rejected} rejected, ${counts.undecided} undecided.`;
  await writeCaseLines(flags, cases, { document: { ...counts, cases }, text });
}

/** The id comes from the commit, since several commits may name one advisory. */
function caseLine(
  repo: string,
  { sha, cwe, advisories }: { sha: string; cwe: string[]; advisories: string[] },
  { out = '.' }: MineFlags,
): object {
  const line = { id: '-', aliases: advisories, cwe, repo: withoutCredentials(repo), fixed_sha: sha };
  const item = caseFromLine(line, repo, '.');
  const id = `${repositoryName(item.project).name}-${sha.slice(0, 12)}`;
  return { ...lineFromCase({ ...item, id }, dirname(out)), vulnerable_sha: undefined };
}

function describe({ commits, unread, isShallow, proposals }: Mining, sheet?: string): string {
  const listed = proposals
    .slice(0, PROPOSALS_SHOWN)
    .map((each) => `${each.sha.slice(0, 12)} ${each.day} ${each.subject}\n    ${reasonsOf(each).join('; ')}`);
  const closing = [
    `${counted(proposals.length, 'proposal')} from ${counted(commits, 'commit')}.`,
    proposals.length > PROPOSALS_SHOWN && `The best ${PROPOSALS_SHOWN} are shown.`,
    isShallow && 'The clone is shallow: git fetch --unshallow brings the rest of its history.',
    unread > 0 && `The clone lacks files of ${counted(unread, 'commit')}, so only their messages were read.`,
    sheet && proposals.length > 0 && `Write yes or no under "keep" in ${sheet}, then give it to --reviewed.`,
  ];
  return paragraphs(listed.join('\n'), closing.filter(Boolean).join(' '));
}
