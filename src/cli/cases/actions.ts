import { dirname } from 'node:path';
import pLimit from 'p-limit';
import {
  type Case,
  caseLabels,
  caseLinter,
  checkCase,
  importAdvisories,
  type LabelRule,
  lineFromCase,
  loadCases,
  openSnapshots,
  readCases,
  type SnapshotCheck,
  withAuditedLabels,
} from '../../cases/index.js';
import { errorMessage, InputError } from '../../errors/index.js';
import { counted } from '../../host/index.js';
import { sourceOptionsFrom } from '../options/source.js';
import { EXIT, printResult } from '../output.js';
import { progressBar, startProgress } from '../progress.js';
import { type CaseFlags, caseFile } from './choose-cases.js';
import { type CaseOutputFlags, writeCaseLines } from './write-case-lines.js';

export async function importCases(paths: string[], flags: CaseOutputFlags): Promise<void> {
  const { cases, skipped } = await importAdvisories(paths);
  const text = [
    ...skipped.map(({ id, reason, detail }) => `Skipped ${id}: ${reason}${detail ? ` (${detail})` : ''}`),
    ...cases
      .filter(({ cwe }) => cwe.length === 0)
      .map(({ id }) => `${id} names no known CWE. Add one to its "cwe" for locate.`),
    `${cases.length} imported, ${skipped.length} skipped.`,
  ].join('\n');
  await writeCaseLines(flags, cases, { document: { imported: cases.length, cases, skipped }, text });
}

export async function checkCases(flags: CaseFlags, mode: 'fetch' | 'verify'): Promise<void> {
  const store = openSnapshots(sourceOptionsFrom(flags));
  const cases = await loadCases(caseFile(flags), { zipsDir: flags.zips });
  const snapshots = (
    await eachCase(cases, 4, (item) => checkCase(item, store, { reread: mode === 'verify' }))
  ).flat();
  const count = (status: SnapshotCheck['status']): number =>
    snapshots.filter((check) => check.status === status).length;
  const counts = {
    verified: count('verified'),
    fetched: count('fetched'),
    unverifiable: count('unverifiable'),
    failed: count('failed'),
  };

  printResult(flags, { ...counts, snapshots }, () =>
    [
      ...snapshots.flatMap((check) =>
        remarks(check).map((remark) => `${check.case} (${check.side}): ${remark}`),
      ),
      `${snapshots.length} snapshots: ${counts.verified} match their declared hash, ${counts.fetched} declare none, ` +
        `${counts.unverifiable} cannot be checked, ${counts.failed} failed.`,
    ].join('\n'),
  );
  if (mode === 'fetch' && counts.failed > 0) process.exitCode = EXIT.incomplete;
  if (mode === 'verify' && counts.failed + counts.unverifiable > 0) process.exitCode = EXIT.checkFailed;
}

function remarks({ error, missing = [], escaping_links: links = [] }: SnapshotCheck): string[] {
  return [
    ...(error ? [error] : []),
    ...(missing.length > 0 ? [`the clone lacks ${missing.join(', ')}`] : []),
    ...(links.length > 0 ? [`symlinks that point outside the tree are left out: ${links.join(', ')}`] : []),
  ];
}

export async function lintCases(flags: CaseFlags & { snapshots: boolean }): Promise<void> {
  const cases = await readCases(caseFile(flags), { zipsDir: flags.zips });
  const sources = sourceOptionsFrom(flags);
  const lint = caseLinter(flags.snapshots ? openSnapshots(sources) : undefined, sources);
  // One at a time, so that of two duplicates it is always the later one that is named.
  const problems = (await eachCase(cases, 1, lint)).flat();
  printResult(flags, { cases: cases.length, problems }, () =>
    [
      ...problems.map((problem) => `${problem.origin}: ${problem.case}: ${problem.message}`),
      `${counted(cases.length, 'case')}, ${counted(problems.length, 'problem')}.`,
    ].join('\n'),
  );
  if (problems.length > 0) process.exitCode = EXIT.checkFailed;
}

export async function labelCases(
  flags: CaseFlags & CaseOutputFlags & { labels?: LabelRule; outcomes?: string[] },
): Promise<void> {
  const snapshots = openSnapshots(sourceOptionsFrom(flags));
  const loaded = await loadCases(caseFile(flags), { zipsDir: flags.zips });
  const lines = await eachCase(await withAuditedLabels(loaded, flags.outcomes ?? []), 4, async (item) => {
    const files = await caseLabels(item, snapshots, flags.labels).catch((cause: unknown) => {
      throw new InputError(`${item.origin}: ${errorMessage(cause)}`, { cause });
    });
    return lineFromCase({ ...item, files }, dirname(flags.out ?? '.'));
  });
  const audited = lines.filter((line) => line.audited_files).length;
  const text = `${counted(lines.length, 'case')} labelled, ${audited} of them with files that an audit confirmed.`;
  await writeCaseLines(flags, lines, { document: { labelled: lines.length, audited, cases: lines }, text });
}

async function eachCase<Result>(
  cases: Case[],
  atOnce: number,
  work: (item: Case) => Promise<Result>,
): Promise<Result[]> {
  const progress = startProgress();
  let done = 0;
  return pLimit(atOnce)
    .map(cases, (item) =>
      work(item).finally(() => progress.show(`${progressBar(++done, cases.length)} cases`)),
    )
    .finally(progress.done);
}
