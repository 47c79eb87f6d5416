import { BadRow, badRowsError, type RowProblem, throwOnRejects } from './bad-rows.js';
import { type Database, sqlName, sqlText } from './database.js';
import { type Condense, condensedText, streamText } from './read-text-cells.js';
import { type CsvTable, csvSource, jsonArguments, parquetSource, type Table } from './table.js';

/** The text of each wanted cell; a JSON or Parquet list comes as JSON. Absent when empty or null. */
export type Cells<Field extends string> = Partial<Record<Field, string>>;

/** Where the cell of `name` is empty and that of `when.name` matches, the cell of `otherwise` stands in. */
export interface ColumnWithFallback {
  name: string;
  otherwise: string;
  when: { name: string; matches: RegExp };
}

export type Column = string | ColumnWithFallback;

/**
 * Streams a table's rows in order, with `position` counting from 0. `visit` may throw `BadRow`;
 * the scan goes on and then fails with the line of each.
 * With `condense`, one field arrives as what `to` makes of its bytes, which is much faster.
 */
export async function scanTable<Field extends string>(
  database: Database,
  table: Table,
  columns: Partial<Record<Field, Column>>,
  visit: (cells: Cells<Field>, position: number) => void,
  condense?: { field: Field; to: Condense },
): Promise<void> {
  const fields = (Object.keys(columns) as Field[]).filter((field) => columns[field] !== undefined);
  const wanted = fields.map((field) => columns[field] as Column);
  const names = wanted.flatMap((column) =>
    typeof column === 'string' ? column : [column.name, column.otherwise, column.when.name],
  );
  const problems: RowProblem[] = [];
  let position = 0;
  let blanks = 0;
  const selection = { cells: wanted.map((column) => cellSql(table, column)), from: sourceSql(table, names) };
  const chunks = condense
    ? condensedText(database, table, selection, fields.indexOf(condense.field), condense.to)
    : streamText(database, table, selection);
  for await (const chunk of chunks) {
    for (const values of chunk) {
      if (table.kind === 'csv' && values.every((value) => !value?.trim())) {
        blanks++;
        continue;
      }
      const cells: Cells<Field> = {};
      for (const [index, field] of fields.entries()) cells[field] = values[index] ?? undefined;
      try {
        visit(cells, position);
      } catch (error) {
        if (!(error instanceof BadRow)) throw error;
        problems.push({ position, cause: error.message });
      }
      position++;
    }
  }
  if (table.kind === 'csv') {
    await throwOnRejects(database, table);
    if (blanks > 0) await throwOnHalfBlankRows(database, table, names);
  }
  if (problems.length > 0) throw await badRowsError(table, problems);
}

/** The rows that a scan visits, with all their cells. */
export function filledCsvRows(table: CsvTable): string {
  return `FROM ${csvSource(table)} WHERE NOT (${allBlank(table.columns.keys())})`;
}

function cellSql(table: Table, column: Column): string {
  if (typeof column !== 'string') {
    const { name, otherwise, when } = column;
    const allowed = `regexp_matches(trim(${cellSql(table, when.name)}), ${sqlText(when.matches.source)}, 'i')`;
    return `coalesce(nullif(${cellSql(table, name)}, ''), CASE WHEN ${allowed} THEN ${cellSql(table, otherwise)} END)`;
  }
  const index = table.columns.indexOf(column);
  if (table.kind !== 'parquet') return table.kind === 'csv' ? `c${index}` : sqlName(column);
  const [cell, type = ''] = [`#${index + 1}`, table.types[index]];
  if (type === 'BLOB') return `decode(${cell})`;
  return type.endsWith(']') ? `to_json(${cell})::VARCHAR` : `${cell}::VARCHAR`;
}

function sourceSql(table: Table, names: string[]): string {
  if (table.kind === 'csv') return csvSource(table);
  if (table.kind === 'parquet') return parquetSource(table);
  const types = [...new Set(names)].map((name) => `${sqlText(name)}: 'VARCHAR'`);
  return `read_json(${jsonArguments(table)}, records = true, columns = {${types}})`;
}

function allBlank(indexes: Iterable<number>): string {
  return [...indexes].map((index) => `NOT regexp_matches(coalesce(c${index}, ''), '\\S')`).join(' AND ');
}

/** A scan reads only the wanted columns, so a row that looked blank may have text in the others. */
async function throwOnHalfBlankRows(database: Database, table: CsvTable, names: string[]): Promise<void> {
  const blank = allBlank(names.map((name) => table.columns.indexOf(name)));
  const result = await database.connection.runAndReadAll(
    `SELECT position FROM (SELECT row_number() OVER () - 1 AS position, ${blank} AS blank
     ${filledCsvRows(table)}) WHERE blank`,
  );
  await throwOnRejects(database, table);
  const cause = `the row has nothing under ${names.map((name) => `"${name}"`).join(', ')}`;
  const problems = result.getRows().map(([position]) => ({ position: Number(position), cause }));
  if (problems.length > 0) throw await badRowsError(table, problems);
}
