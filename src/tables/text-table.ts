import stringWidth from 'string-width';
import { printable } from '../host/printable.js';

/** Aligned columns for a terminal. The first row is the header; columns of figures stand to the right. */
export function textTable(rows: readonly (readonly (string | number)[])[]): string {
  const cells = rows.map((row) => row.map((cell) => printable(String(cell)).replace(/[\n\t]/g, ' ')));
  const columns = (cells[0] ?? []).map((_title, column) => ({
    width: cells.reduce((widest, row) => Math.max(widest, stringWidth(row[column] ?? '')), 0),
    figures: cells.slice(1).every((row) => /^([-+$]?[\d.,]+%?( .*)?|-|)$/.test(row[column] ?? '')),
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
