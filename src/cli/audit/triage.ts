import { type Triage, triageAudit } from '../../audit/index.js';
import { formatSize } from '../../cases/index.js';
import { counted } from '../../host/index.js';
import { groupBy } from '../../stats/index.js';
import { countColumns, gridOf, paragraphs, textTable } from '../../tables/index.js';
import { withInterrupt } from '../interrupt.js';
import { sourceOptionsFrom } from '../options/source.js';
import { printResult } from '../output.js';
import { clock, progressBar, startProgress } from '../progress.js';
import { type TargetFlags, targetsOf } from './run.js';

const BARRIERS_SHOWN = 10;

export async function triage(flags: TargetFlags & { like?: string }): Promise<void> {
  const options = { ...(await targetsOf(flags)), source: sourceOptionsFrom(flags), like: flags.like };
  const progress = startProgress();
  const onProgress = (done: number, total: number): void =>
    progress.show(`${progressBar(done, total)} commits`);
  const result = await withInterrupt((signal) => triageAudit(options, { signal, onProgress })).finally(
    progress.done,
  );
  printResult(flags, result, formatTriage);
}

function formatTriage({ instances, groups, estimate }: Triage): string {
  if (instances.length === 0) return 'There is no function to audit.';
  const yes = (holds: boolean): string => (holds ? 'yes' : 'no');
  const table = gridOf(groups, [
    { title: 'language', cell: ({ language }) => language ?? 'unknown' },
    { title: 'build', cell: ({ build }) => build ?? 'none found' },
    { title: 'tests', cell: ({ tests }) => tests ?? 'unknown' },
    { title: 'kernel', cell: ({ kernel }) => yes(kernel) },
    { title: 'can run', cell: ({ runnable }) => yes(runnable) },
    ...countColumns({ instances: 'instances', commits: 'commits' }),
  ]);
  const blocked = instances.filter(({ barrier }) => barrier !== null);
  const barriers = [...groupBy(blocked, ({ barrier }) => barrier)]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([barrier, members]) => `${members.length} × ${barrier}`);
  const rest = barriers.length > BARRIERS_SHOWN ? ['--json has the rest.'] : [];
  return paragraphs(
    textTable(table),
    blocked.length > 0 &&
      [`Cannot run, for want of:`, ...barriers.slice(0, BARRIERS_SHOWN), ...rest].join('\n    '),
    [
      `Time: about ${clock(estimate.seconds * 1000)} with one worker, for ${counted(estimate.commits, 'commit')}.`,
      `    Basis: ${estimate.basis.time}.`,
      `Disk: about ${formatSize(estimate.disk_bytes)} of evidence. A worker also builds in copies of a tree, of up to ${formatSize(estimate.largest_tree_bytes)} each.`,
      `    Basis: ${estimate.basis.disk}.`,
    ].join('\n'),
  );
}
