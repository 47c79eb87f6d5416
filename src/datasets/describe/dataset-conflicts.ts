import { assertReplaceable, sheetOutput } from '../../host/index.js';
import { type CorpusOptions, openCorpus } from '../corpus/corpus.js';
import { indexRows, rowKey } from '../corpus/index-rows.js';
import { withDatabase } from '../tables/database.js';
import { writeSheet } from '../tables/sheet.js';
import { type ConflictCounts, findConflicts, isAcrossDatasets, isWithinDataset } from './conflicts.js';
import { findLeakage, type Leak } from './leakage.js';

export interface DatasetConflicts extends ConflictCounts {
  bodies: {
    norm_sha1: string;
    within: boolean;
    across: boolean;
    /** As `dataset:id`. */
    vulnerable: string[];
    non_vulnerable: string[];
  }[];
  leakage: Leak[];
}

const COLUMNS = ['norm_sha1', 'dataset', 'id', 'label', 'split', 'project', 'commit_id', 'sha256'];

/** Bodies that carry both labels. `out` names a sheet that gets a line for each copy. */
export function datasetConflicts(options: CorpusOptions & { out?: string }): Promise<DatasetConflicts> {
  return withDatabase(options, async (database) => {
    const corpus = await openCorpus(database, options);
    if (options.out !== undefined)
      await assertReplaceable(options.out, sheetOutput('a list of conflicts', COLUMNS));
    const { rows } = await indexRows(corpus);
    const { conflicts, counts } = findConflicts(rows);
    if (options.out !== undefined) {
      const copies = conflicts.flatMap(({ vulnerable, nonVulnerable }) => [...vulnerable, ...nonVulnerable]);
      await writeSheet(options.out, [
        COLUMNS,
        ...copies.map((row) => [
          row.normalSha1,
          row.dataset,
          row.id,
          row.label,
          row.split,
          row.project,
          row.commit,
          row.sha256,
        ]),
      ]);
    }
    const bodies = conflicts.map((conflict) => ({
      norm_sha1: conflict.normalSha1,
      within: isWithinDataset(conflict),
      across: isAcrossDatasets(conflict),
      vulnerable: conflict.vulnerable.map(rowKey),
      non_vulnerable: conflict.nonVulnerable.map(rowKey),
    }));
    return { ...counts, bodies, leakage: findLeakage(rows) };
  });
}
