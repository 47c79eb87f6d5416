import { richCell } from './cells.js';
import type { Cell, Column, Grid, Table } from './table.js';

export interface ColumnOf<Row> extends Column {
  cell(row: Row): Cell;
  /** An optional column is left out of a table in which all its cells are empty. */
  optional?: boolean;
}

export function tableOf<Row>(
  heading: Pick<Table, 'id' | 'title' | 'caption' | 'half'>,
  rows: readonly Row[],
  columns: readonly ColumnOf<NoInfer<Row>>[],
): Table {
  return { type: 'table', ...heading, ...gridOf(rows, columns) };
}

export function gridOf<Row>(rows: readonly Row[], columns: readonly ColumnOf<NoInfer<Row>>[]): Grid {
  const shown = columns.filter(({ optional, cell }) => !optional || rows.some((row) => isFilled(cell(row))));
  return {
    columns: shown.map(({ cell: _cell, optional: _optional, ...column }) => column),
    rows: rows.map((row) => shown.map(({ cell }) => cell(row))),
  };
}

/** A table whose cells are given as they stand. A number in it is a count. */
export function plainGrid(titles: readonly string[], rows: Cell[][]): Grid {
  const isCount = (at: number): boolean => rows.some((row) => typeof row[at] === 'number');
  return { columns: titles.map((title, at) => ({ title, format: isCount(at) ? 'count' : undefined })), rows };
}

/** One column of counts for each field, given as field name and title. */
export function countColumns<Field extends string>(
  titles: Record<Field, string>,
): ColumnOf<Record<Field, number>>[] {
  const fields = Object.keys(titles) as Field[];
  return fields.map((field) => ({ title: titles[field], format: 'count', cell: (row) => row[field] }));
}

function isFilled(cell: Cell): boolean {
  const { text, value } = richCell(cell);
  return Boolean(text) || typeof value === 'number';
}

/** For a list of blocks: the table, or nothing if it has no row. */
export function tableIfAny<Row>(...[heading, rows, columns]: Parameters<typeof tableOf<Row>>): Table[] {
  return rows.length > 0 ? [tableOf(heading, rows, columns)] : [];
}
