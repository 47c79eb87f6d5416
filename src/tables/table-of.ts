import { richCell } from './cells.js';
import type { Cell, Column, Table } from './table.js';

export interface ColumnOf<Row> extends Column {
  cell(row: Row): Cell;
  /** Left out of a table in which all its cells are empty. */
  optional?: boolean;
}

export function tableOf<Row>(
  heading: Pick<Table, 'id' | 'title' | 'caption' | 'half'>,
  rows: readonly Row[],
  columns: readonly ColumnOf<NoInfer<Row>>[],
): Table {
  const shown = columns.filter(({ optional, cell }) => !optional || rows.some((row) => isFilled(cell(row))));
  return {
    type: 'table',
    ...heading,
    columns: shown.map(({ cell: _cell, optional: _optional, ...column }) => column),
    rows: rows.map((row) => shown.map(({ cell }) => cell(row))),
  };
}

function isFilled(cell: Cell): boolean {
  const { text, value } = richCell(cell);
  return Boolean(text) || typeof value === 'number';
}
