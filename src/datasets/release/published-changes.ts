import { basename } from 'node:path';
import { InputError } from '../../errors/index.js';
import { type Label, parseLabel, present, shown } from '../corpus/cell-values.js';
import { type Row, rowKey } from '../corpus/index-rows.js';
import type { InstanceId } from '../outcomes/outcome.js';
import { parseInstanceId } from '../outcomes/read-outcomes.js';
import { BadRow } from '../tables/bad-rows.js';
import type { Database } from '../tables/database.js';
import { readSheet } from '../tables/sheet.js';
import { columnKey } from '../tables/table.js';

/** A line of a `label_changes.csv`, VulValidate's or ours. */
export interface PublishedChange extends InstanceId {
  released: Label;
  corrected: Label | null;
  change: string;
  evidence?: string;
  outrankedBy?: string;
  normalSha1?: string;
  /** PrimeVul's list may name a row once for its main file and once for the paired one. */
  releaseFile?: string;
  /** Some line of the same list removes a row for want of a verdict. */
  listRemovesByAudit: boolean;
}

/** Removals that need no audit, and so say nothing of the positives that a list leaves. */
const TIDYING = new Set([
  'removed_duplicate',
  'removed_empty_body',
  'removed_broken_pair',
  'removed_rejected_label',
  'removed_unresolved_conflict',
]);

/** VulValidate's three lists name no dataset, but each calls its ids something else. */
const DATASET_OF_ID_COLUMN: Record<string, string> = {
  sample_index: 'bigvul',
  key: 'primevul',
  line: 'diversevul',
};

const COLUMNS = {
  required: {
    id: ['id', ...Object.keys(DATASET_OF_ID_COLUMN)],
    released: ['released_target', 'released_vul'],
    corrected: ['corrected_target', 'corrected_vul'],
    change: ['change'],
  },
  optional: {
    dataset: ['dataset'],
    evidence: ['evidence'],
    outrankedBy: ['outranked_by_id'],
    normalSha1: ['shared_norm_sha1'],
    releaseFile: ['release_file'],
  },
};

export async function readPublishedChanges(database: Database, path: string): Promise<PublishedChange[]> {
  const lines = await readSheet(database, path, COLUMNS, ({ corrected, ...cells }, columns) => {
    if (cells.change === undefined) throw new BadRow('the change is missing');
    const change = columnKey(cells.change);
    const removed = change.startsWith('removed_');
    if (removed && present(corrected) !== undefined)
      throw new BadRow(`${shown(change)} removes a row, yet it has a corrected label`);
    const dataset = cells.dataset ?? DATASET_OF_ID_COLUMN[columnKey(columns.id ?? '')];
    return {
      ...cells,
      ...parseInstanceId({ dataset, id: cells.id }),
      released: parseLabel(cells.released),
      corrected: removed ? null : parseLabel(corrected),
      change,
      evidence: present(cells.evidence),
      outrankedBy: present(cells.outrankedBy),
      normalSha1: present(cells.normalSha1),
    };
  });
  const listRemovesByAudit = lines.some(
    ({ corrected, change }) => corrected === null && !TIDYING.has(change),
  );
  return lines.map((line) => ({ ...line, listRemovesByAudit }));
}

/** Which of two lines about one row holds, whatever their order. */
export function oneChange(row: Row, earlier: PublishedChange, later: PublishedChange): PublishedChange {
  if (earlier.corrected === later.corrected) return earlier;
  const [own, second] = [earlier, later].filter(
    ({ releaseFile = '' }) => basename(releaseFile) === basename(row.file.table.path, '.gz'),
  );
  if (own && !second) return own;
  throw new InputError(
    `${rowKey(row)} has two label changes, ${earlier.change} and ${later.change}. Keep one of the two.`,
  );
}
