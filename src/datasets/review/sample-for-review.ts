import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../errors/index.js';
import { REVIEW_FORMAT } from '../../formats/index.js';
import { readAsset, removeTree, writeAtomic, writeJson } from '../../host/index.js';
import { readOutcomes } from '../outcomes/read-outcomes.js';
import { withDatabase } from '../tables/database.js';
import { writeSheet } from '../tables/sheet.js';
import { drawSample } from './draw-sample.js';
import { BLIND_DIR, CONSENSUS_SHEET, KEY_FILE, REVIEWER_SHEETS, type ReviewKey } from './review-key.js';
import { writePacket } from './write-packet.js';

export interface SampleOptions {
  outcomes: readonly string[];
  out: string;
  /** From each dataset and decision. Default 100. */
  perGroup?: number;
  /** Default 1. */
  seed?: number;
}

/** It names no packet's decision, so a reviewer may see it. */
export interface ReviewSample {
  blind: string;
  packets: number;
  without_evidence: number;
  groups: ReviewKey['groups'];
}

const CHECKLIST_COLUMNS = [
  'source_complete',
  'trigger_faithful',
  'function_executed',
  'operation_executed',
  'oracle_relevant',
  'attributed',
];

export async function sampleForReview({
  outcomes,
  out,
  perGroup = 100,
  seed = 1,
}: SampleOptions): Promise<ReviewSample> {
  // A folder in use may hold days of reviewers' work.
  if (existsSync(out) && (await readdir(out)).length > 0) {
    throw new InputError(`${out} is not empty. Name a new folder for --out.`);
  }
  const instances = await withDatabase({}, (database) => readOutcomes(database, { outcomes }));
  const { groups, sample } = drawSample(instances, { perGroup, seed });
  if (sample.length === 0)
    throw new InputError('The outcomes hold no confirmation and no label correction to review.');

  const blind = join(out, BLIND_DIR);
  const digits = Math.max(3, String(sample.length).length);
  const packets = sample.map((instance, index) => ({
    name: `P${String(index + 1).padStart(digits, '0')}`,
    instance,
  }));
  try {
    for (const { name, instance } of packets) await writePacket(join(blind, 'packets', name), name, instance);
  } catch (error) {
    await removeTree(blind);
    throw error;
  }
  const emptySheet = (file: string, columns: string[]): Promise<void> =>
    writeSheet(join(blind, file), [
      ['packet', ...columns],
      ...packets.map(({ name }) => [name, ...columns.map(() => '')]),
    ]);
  for (const file of REVIEWER_SHEETS) await emptySheet(file, [...CHECKLIST_COLUMNS, 'assessment', 'notes']);
  await emptySheet(CONSENSUS_SHEET, ['assessment', 'notes']);
  await writeAtomic(join(blind, 'README.md'), readAsset('datasets/review-instructions.md'));
  await writeJson(join(out, KEY_FILE), {
    format: REVIEW_FORMAT,
    seed,
    groups,
    packets: packets.map(({ name, instance: { dataset = null, id, outcome } }) => ({
      packet: name,
      dataset,
      id,
      outcome,
    })),
  } satisfies ReviewKey);
  return {
    blind,
    packets: packets.length,
    without_evidence: sample.filter(({ evidence }) => !evidence).length,
    groups,
  };
}
