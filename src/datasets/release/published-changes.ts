import { type Label, parseLabel, shown } from '../corpus/cell-values.js';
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
}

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
  },
};

export function readPublishedChanges(database: Database, path: string): Promise<PublishedChange[]> {
  return readSheet(database, path, COLUMNS, ({ change, corrected, ...cells }, columns) => {
    if (change === undefined) throw new BadRow('the change is missing');
    const removed = change.startsWith('removed_');
    if (removed && corrected !== undefined)
      throw new BadRow(`${shown(change)} removes a row, yet it has a corrected label`);
    const dataset = cells.dataset ?? DATASET_OF_ID_COLUMN[columnKey(columns.id ?? '')];
    return {
      ...cells,
      ...parseInstanceId({ dataset, id: cells.id }),
      released: parseLabel(cells.released),
      corrected: removed ? null : parseLabel(corrected),
      change,
    };
  });
}
