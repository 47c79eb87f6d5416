import { checkCase, loadCases, openSnapshots, type SnapshotCheck } from '../../cases/index.js';
import { sourceOptionsFrom } from '../options/source.js';
import { EXIT, printResult } from '../output.js';
import { type CaseFlags, caseFile, eachCase } from './case-flags.js';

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
