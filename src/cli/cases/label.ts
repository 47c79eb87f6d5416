import { dirname } from 'node:path';
import {
  caseLabels,
  type LabelRule,
  lineFromCase,
  loadCases,
  openSnapshots,
  withAuditedLabels,
} from '../../cases/index.js';
import { errorMessage, InputError } from '../../errors/index.js';
import { counted } from '../../host/index.js';
import { sourceOptionsFrom } from '../options/source.js';
import { type CaseFlags, caseFile, eachCase } from './case-flags.js';
import { type CaseOutputFlags, writeCaseLines } from './write-lines.js';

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
