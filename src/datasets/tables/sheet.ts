import { InputError } from '../../errors/index.js';
import { writeAtomic } from '../../host/index.js';
import { type SheetRows, sheetText, withoutFormulaGuard } from '../../tables/index.js';
import type { Database } from './database.js';
import { evenLineEnds } from './even-line-ends.js';
import { openTable } from './open-table.js';
import { type Cells, scanTable } from './scan-table.js';
import { findColumn, hasColumn } from './table.js';

export function writeSheet(path: string, rows: SheetRows): Promise<void> {
  return writeAtomic(path, sheetText(rows));
}

/** A line for each record, with the fields that `columns` names. */
export function writeRecords<Column extends string>(
  path: string,
  columns: readonly Column[],
  records: readonly Record<NoInfer<Column>, SheetRows[number][number]>[],
): Promise<void> {
  return writeSheet(path, [[...columns], ...records.map((record) => columns.map((name) => record[name]))]);
}

export interface SheetColumns<Required extends string, Optional extends string> {
  /** Each field with the column names that it may have, best first. */
  required: Record<Required, readonly string[]>;
  optional?: Record<Optional, readonly string[]>;
}

/** Reads a small table in any supported format. Cells are trimmed, and `parse` may throw `BadRow`. */
export async function readSheet<Required extends string, Optional extends string, Row>(
  database: Database,
  path: string,
  { required, optional }: SheetColumns<Required, Optional>,
  parse: (cells: Cells<Required | Optional>, columns: Cells<Required | Optional>) => Row,
): Promise<Row[]> {
  const needed = Object.values<readonly string[]>(required);
  const table = await openTable(database, path, (columns) =>
    needed.every((names) => hasColumn(columns, ...names)),
  );
  const missing = needed.find((names) => !hasColumn(table.columns, ...names));
  if (missing) {
    throw new InputError(`${path}: no column "${missing[0]}". Its columns are: ${table.columns.join(', ')}`);
  }
  const columns = Object.fromEntries(
    Object.entries<readonly string[]>({ ...required, ...optional }).map(([field, names]) => [
      field,
      findColumn(table, names) ?? (table.kind.startsWith('json') ? names[0] : undefined),
    ]),
  ) as Cells<Required | Optional>;
  const rows: Row[] = [];
  await evenLineEnds(database, table);
  await scanTable(database, table, columns, (cells) => {
    for (const field of Object.keys(cells) as Required[]) {
      const text = cells[field]?.trim() || undefined;
      cells[field] = table.kind === 'csv' && text ? withoutFormulaGuard(text) : text;
    }
    rows.push(parse(cells, columns));
  });
  return rows;
}
