import {
  DROP_REASONS,
  FEED_ECOSYSTEMS,
  FEED_OUTPUT,
  type Feed,
  type FeedEcosystem,
  feedCases,
} from '../../cases/index.js';
import { InputError } from '../../errors/index.js';
import { assertReplaceable, counted } from '../../host/index.js';
import { paragraphs, plainGrid, textTable } from '../../tables/index.js';
import { type SourceFlags, sourceOptionsFrom } from '../options/source.js';
import { EXIT } from '../output.js';
import { progressBar, startProgress } from '../progress.js';
import { type CaseOutputFlags, writeCaseLines } from './write-case-lines.js';

const FAULTS_SHOWN = 5;

interface FeedFlags extends SourceFlags, CaseOutputFlags {
  ecosystem?: FeedEcosystem[];
  since?: string;
  from?: string[];
  osvUrl?: string;
  allowNoCwe?: boolean;
  snapshots: boolean;
}

export async function feed(flags: FeedFlags): Promise<void> {
  const { ecosystem: ecosystems = FEED_ECOSYSTEMS, since, from, osvUrl, allowNoCwe, out } = flags;
  if (since === undefined && from === undefined && flags.snapshots && !flags.offline)
    throw new InputError(
      'Give --since DATE: without it, the code of every advisory in OSV would be downloaded.',
    );
  if (out !== undefined && !flags.force) await assertReplaceable(out, FEED_OUTPUT);
  const progress = startProgress();
  progress.show('reading the records');
  const result = await feedCases({
    ...{ ecosystems, since, from, osvUrl, allowNoCwe },
    sources: sourceOptionsFrom(flags),
    readCode: flags.snapshots,
    onProgress: (done, total) => progress.show(`${progressBar(done, total)} advisories`),
  }).finally(progress.done);

  // An empty result, as from a wrong --mirror, must not replace the cases of an earlier run.
  const target = result.cases.length > 0 ? out : undefined;
  const report = { document: result, text: describe(result, flags) };
  await writeCaseLines({ ...flags, out: target, force: true }, result.cases, report);
  // Some projects are always gone, so a failed download alone does not fail the command.
  if (result.cases.length === 0)
    process.exitCode = anyFailed(result.steps) ? EXIT.incomplete : EXIT.checkFailed;
}

function anyFailed(steps: Feed['steps']): boolean {
  return steps.some(({ reason }) => reason === 'download_failed');
}

function describe({ records, downloaded, steps, cases, dropped }: Feed, flags: FeedFlags): string {
  const rows = steps.map((step) => [DROP_REASONS[step.reason], String(step.dropped), String(step.left)]);
  const faults = (['unreadable', 'unavailable', 'download_failed'] as const).flatMap((kind) =>
    dropped
      .filter(({ reason }) => reason === kind)
      .slice(0, FAULTS_SHOWN)
      .map(({ id, detail = '' }) => (detail.startsWith(id) ? detail : `${id}: ${detail}`)),
  );
  const releases = cases.filter((line) => line.package).length;
  const estimated = cases.filter((line) => line.dated_by === 'advisory').length;
  const closing = [
    `${counted(cases.length, 'case')}: ${cases.length - releases} from commits, ${releases} from release pairs.`,
    estimated > 0 && `${estimated} have their advisory's date, and may have been fixed earlier.`,
    !flags.snapshots && 'No code was read, so locate may not be able to score them all.',
    anyFailed(steps) && 'The same command tries the failed downloads again.',
    cases.length === 0 && 'Nothing was written.',
  ];
  return paragraphs(
    `${counted(records, 'record')} read${flags.from ? '' : `, ${downloaded} of them downloaded now`}.`,
    rows.length > 0 && textTable(plainGrid(['Records that', 'Fell out', 'Left'], rows)),
    faults.join('\n'),
    closing.filter(Boolean).join(' '),
  );
}
