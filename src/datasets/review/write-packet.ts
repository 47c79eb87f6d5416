import { join } from 'node:path';
import { withWholePackage } from '../../audit/index.js';
import { readAsset, writeAtomic } from '../../host/index.js';
import { markdownTable, plainGrid } from '../../tables/index.js';
import type { InstanceOutcome } from '../outcomes/outcome.js';
import { copyRawEvidence } from './raw-evidence.js';

/** A packet has the same form whatever was decided. The outcome is not even passed in. */
export async function writePacket(
  dir: string,
  name: string,
  instance: Omit<InstanceOutcome, 'outcome'>,
): Promise<void> {
  const { dataset, id, repo, commit, file, function: functionName, evidence } = instance;
  const files =
    evidence === undefined
      ? []
      : await withWholePackage(evidence, (whole) => copyRawEvidence(whole, join(dir, 'evidence'), evidence));
  const facts = Object.entries({
    Dataset: dataset,
    Instance: id,
    Repository: repo,
    'Fixing commit': commit,
    File: file,
    Function: functionName,
  }).filter(([, value]) => value !== undefined);
  const listed = files.map(({ path, purpose }) => [`evidence/${path}`, purpose]);
  const sections = [
    `# Packet ${name}`,
    markdownTable(plainGrid(['Under review', ''], facts)),
    readAsset('datasets/review-checklist.md').trim(),
    '## Evidence',
    files.length === 0
      ? 'The outcomes name no evidence package for this instance.'
      : markdownTable(plainGrid(['File', 'Purpose'], listed)),
  ];
  await writeAtomic(join(dir, 'README.md'), `${sections.join('\n\n')}\n`);
}
