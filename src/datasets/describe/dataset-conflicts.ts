import { assertReplaceable, sheetOutput } from '../../host/index.js';
import { type CorpusOptions, openCorpus } from '../corpus/corpus.js';
import { indexRows, rowKey } from '../corpus/index-rows.js';
import { withDatabase } from '../tables/database.js';
import { writeRecords } from '../tables/sheet.js';
import { type Conflict, type ConflictCounts, findConflicts } from './conflicts.js';
import { findLeakage, type Leak } from './leakage.js';

export interface DatasetConflicts extends ConflictCounts {
  /** Each row as `dataset:id`. */
  bodies: Conflict<string>[];
  leakage: Leak[];
}

const COLUMNS = ['norm_sha1', 'dataset', 'id', 'label', 'split', 'project', 'commit_id', 'sha256'] as const;

/** Bodies that carry both labels. `out` names a sheet that gets a line for each copy. */
export function datasetConflicts(options: CorpusOptions & { out?: string }): Promise<DatasetConflicts> {
  return withDatabase(options, async (database) => {
    const corpus = await openCorpus(database, options);
    if (options.out !== undefined)
      await assertReplaceable(options.out, sheetOutput('a list of conflicts', COLUMNS));
    const { rows } = await indexRows(corpus);
    const { conflicts, counts } = findConflicts(rows);
    if (options.out !== undefined) {
      const copies = conflicts.flatMap(({ vulnerable, non_vulnerable }) => [
        ...vulnerable,
        ...non_vulnerable,
      ]);
      const records = copies.map((row) => ({ ...row, norm_sha1: row.normalSha1, commit_id: row.commit }));
      await writeRecords(options.out, COLUMNS, records);
    }
    const bodies = conflicts.map((conflict) => ({
      ...conflict,
      vulnerable: conflict.vulnerable.map(rowKey),
      non_vulnerable: conflict.non_vulnerable.map(rowKey),
    }));
    return { ...counts, bodies, leakage: findLeakage(rows) };
  });
}
