import { stringify } from 'csv-stringify/sync';
import { printable } from '../host/index.js';
import { richCell } from './cells.js';
import type { Grid } from './table.js';

/** What a spreadsheet would run. Leading apostrophes count too, so that the guard can be undone exactly. */
const FORMULA = /^['\s]*[=+\-@＝＋－＠]/;

export type SheetRows = readonly (readonly (string | number | null | undefined)[])[];

/** A CSV file for people to open. No cell is a live formula. */
export function sheetText(rows: SheetRows): string {
  const guarded = rows.map((row) =>
    row.map((cell) => (typeof cell === 'string' && FORMULA.test(cell) ? `'${cell}` : cell)),
  );
  // A spreadsheet may split at semicolons or tabs, which must not start a new cell.
  return stringify(guarded, { quoted_match: /[;\t\r]/ });
}

/** Removes the apostrophe that `sheetText` puts before a formula. */
export function withoutFormulaGuard(text: string): string {
  return text.startsWith("'") && FORMULA.test(text) ? text.slice(1) : text;
}

/** Figures are unrounded. An interval's ends and a cell's tags get columns of their own. */
export function csvTable({ columns, rows }: Grid): string {
  const cells = rows.map((row) => row.map(richCell));
  const fields = columns.flatMap(({ title, format }, at) => {
    const own = cells.map((row) => row[at] ?? {});
    const ends = (['low', 'high'] as const).map((end, index) => [
      `${title} ${end}`,
      ...own.map(({ interval }) => interval?.[index]),
    ]);
    return [
      [title, ...own.map(({ text, value }) => (format ? value : text))],
      ...(own.some(({ interval }) => interval) ? ends : []),
      ...(own.some(({ tags }) => tags?.length)
        ? [[`${title} notes`, ...own.map(({ tags }) => tags?.join(', '))]]
        : []),
    ];
  });
  const lines = Array.from({ length: rows.length + 1 }, (_, line) =>
    fields.map(({ [line]: cell }) => (typeof cell === 'string' ? printable(cell) : cell)),
  );
  return sheetText(lines);
}
