import stringWidth from 'string-width';
import { printable } from '../host/index.js';
import { rowTexts } from './cells.js';
import type { Grid } from './table.js';

/** A number, with any interval or unit after it, or an empty cell. */
const FIGURE = /^([-+$<]?[\d.,]+%?( .*)?|-|)$/;

/** The table's form for a terminal. */
export function textTable(grid: Grid): string {
  return alignColumns([grid.columns.map(({ title }) => title), ...rowTexts(grid)]);
}

/** Joins blocks of text with an empty line between them, and leaves out the absent ones. */
export function paragraphs(...blocks: (string | false | undefined)[]): string {
  return blocks.filter(Boolean).join('\n\n');
}

/** Pads cells into columns. A column that has only figures below its first row stands to the right. */
export function alignColumns(rows: readonly (readonly (string | number)[])[]): string {
  const cells = rows.map((row) => row.map((cell) => printable(String(cell)).replace(/[\n\t]/g, ' ')));
  const columns = (cells[0] ?? []).map((_title, column) => ({
    width: cells.reduce((widest, row) => Math.max(widest, stringWidth(row[column] ?? '')), 0),
    figures: cells.slice(1).every((row) => FIGURE.test(row[column] ?? '')),
  }));
  return cells
    .map((row) =>
      columns
        .map(({ width, figures }, column) => {
          const cell = row[column] ?? '';
          const padding = ' '.repeat(width - stringWidth(cell));
          return figures ? padding + cell : cell + padding;
        })
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}
