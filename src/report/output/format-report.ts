import type { Block } from '../../document/index.js';
import { printable } from '../../host/index.js';
import { textTable } from '../../tables/index.js';
import type { Report } from '../build-report.js';

const ROWS_SHOWN = 60;

/** The first page of each chapter, for a terminal. */
export function formatReport({ chapters }: Report): string {
  return chapters
    .flatMap(({ title, context, pages }) => [
      printable(`${title}: ${context.join('; ')}`),
      ...(pages[0]?.blocks().flatMap(blockText) ?? []),
    ])
    .join('\n\n');
}

function blockText(block: Block): string[] {
  if (block.type === 'note') return [printable(block.text)];
  const table = block.type === 'table' ? block : block.data;
  if (!table) return [];
  const { title, columns, rows } = table;
  const rest =
    rows.length > ROWS_SHOWN ? `\n${rows.length - ROWS_SHOWN} more rows are written by --out.` : '';
  return [`${title}\n${textTable({ columns, rows: rows.slice(0, ROWS_SHOWN) })}${rest}`];
}
