import { basename, join } from 'node:path';
import { InputError } from '../../errors/index.js';
import { RELEASE_FORMAT } from '../../formats/index.js';
import type { Split } from '../corpus/cell-values.js';
import type { Corpus, CorpusFile } from '../corpus/corpus.js';
import { type Row, type RowIndex, rowKey } from '../corpus/index-rows.js';
import { LineWriter } from '../tables/line-writer.js';
import { type Rewrite, rewriteTable } from '../tables/rewrite-table.js';
import { writeSheet } from '../tables/sheet.js';
import type { Fate } from './fate.js';
import type { Correction } from './plan-correction.js';
import { BROKEN_PAIR, LEDGER_FILE, type LedgerRow, type Release } from './release-format.js';

export interface ReleasePlan {
  corpus: Corpus;
  index: RowIndex;
  correction: Correction;
  splitOf(row: Row): Split;
}

type FileSizes = Pick<Release['files'][number], 'before' | 'after'>;

const CHANGE_COLUMNS = [
  'dataset',
  'id',
  'released_target',
  'corrected_target',
  'change',
  'evidence',
  'outranked_by_id',
  'shared_norm_sha1',
];

export function outputOf({ dataset, table }: CorpusFile): string {
  return `corrected/${dataset}/${basename(table.path)}`;
}

export function assertDistinctOutputs({ files }: Corpus): void {
  for (const file of files) {
    const first = files.find((other) => outputOf(other) === outputOf(file)) as CorpusFile;
    if (first !== file) {
      throw new InputError(
        `${first.table.path} and ${file.table.path} would both be written to ${outputOf(file)}. Rename one.`,
      );
    }
  }
}

/** Writes each input file again with its corrected labels, the ledger of all rows, and the change list. */
export async function writeOwnFormats(
  { corpus, index, correction, splitOf }: ReleasePlan,
  dir: string,
): Promise<{ sizes: Map<CorpusFile, FileSizes>; changes: Record<string, number> }> {
  const sizes = new Map<CorpusFile, FileSizes>();
  const changes = new Map<string, number>();
  const ledger = new LineWriter(join(dir, LEDGER_FILE));
  for (const [file, rows] of index.byFile) {
    const size = { before: { rows: rows.length, vulnerable: 0 }, after: { rows: 0, vulnerable: 0 } };
    const edits = rows.map((row, position): Rewrite['edits'][number] => {
      const { label, change } = file.paired
        ? fateInPairedFile(rows, position, correction)
        : correction.fateOf(row);
      const merged = correction.mergedAs(row);
      ledger.writeJson({
        format: RELEASE_FORMAT,
        file: outputOf(file),
        position,
        dataset: row.dataset,
        id: row.id,
        sha256: row.sha256,
        released: row.label,
        corrected: label,
        change,
        split: splitOf(row),
        merged_as: merged ? rowKey(merged) : null,
      } satisfies LedgerRow);
      changes.set(change, (changes.get(change) ?? 0) + 1);
      size.before.vulnerable += row.label;
      if (label === null) return 'drop';
      size.after.rows++;
      size.after.vulnerable += label;
      return label === row.label ? 'keep' : label;
    });
    sizes.set(file, size);
    const labelColumn = file.columns.label as string;
    await rewriteTable(corpus.database, file.table, { labelColumn, edits, path: join(dir, outputOf(file)) });
  }
  ledger.close();

  const changed = index.rows.flatMap((row) => {
    const { label, change, evidence, outrankedBy } = correction.fateOf(row);
    const shared = outrankedBy && row.normalSha1;
    return change === 'unchanged'
      ? []
      : [[row.dataset, row.id, row.label, label, change, evidence, outrankedBy, shared]];
  });
  await writeSheet(join(dir, 'label_changes.csv'), [CHANGE_COLUMNS, ...changed]);
  return { sizes, changes: Object.fromEntries([...changes].sort(([a], [b]) => (a < b ? -1 : 1))) };
}

/** A paired file is read two lines at a time, so it keeps both lines of a pair or neither. */
function fateInPairedFile(rows: readonly Row[], position: number, { fateOf }: Correction): Fate {
  const [row, partner] = [rows[position], rows[position ^ 1]] as [Row, Row];
  const stands = (member: Row): boolean => fateOf(member).label === member.label;
  if (fateOf(row).label === null || (stands(row) && stands(partner))) return fateOf(row);
  return { label: null, change: BROKEN_PAIR };
}
