import { join } from 'node:path';
import { writeSheet } from '../../datasets/index.js';
import { printable, writeAtomic } from '../../host/index.js';
import type { Report } from '../build-report.js';
import { drawFigure } from '../charts/draw-chart.js';
import { richCell } from '../document/cells.js';
import type { Table } from '../document/document.js';
import { markdownTable, markdownText } from './markdown.js';

const MARKDOWN_ROWS = 100;

/** Writes `report.md`, a CSV file for each table and an SVG file for each chart, and gives their paths. */
export async function writeReportFiles({ title, chapters }: Report, dir: string): Promise<string[]> {
  const written = [join(dir, 'report.md')];
  const markdown = [`# ${markdownText(title)}`];
  function pathOf(name: string): string {
    written.push(join(dir, name));
    return join(dir, name);
  }
  for (const chapter of chapters) {
    markdown.push(`## ${markdownText(chapter.title)}`, markdownText(`${chapter.context.join('; ')}.`));
    for (const block of chapter.pages.flatMap((page) => page.blocks())) {
      if (block.type === 'note') {
        markdown.push(`> ${markdownText(block.text)}`);
        continue;
      }
      const name = `${chapter.id}-${block.id}`;
      markdown.push(`### ${markdownText(block.title)}`);
      if (block.type === 'figure') {
        await writeAtomic(pathOf(`${name}.svg`), `${drawFigure(block, 'file').markup}\n`);
        markdown.push(`![${markdownText(block.title)}](${name}.svg)`);
      }
      const table = block.type === 'table' ? block : block.data;
      if (table) {
        await writeSheet(pathOf(`${name}.csv`), sheetRows(table));
        const long = table.rows.length > MARKDOWN_ROWS;
        markdown.push(
          long ? `Its ${table.rows.length} rows are in [${name}.csv](${name}.csv).` : markdownTable(table),
        );
      }
      if (block.caption) markdown.push(markdownText(block.caption));
    }
  }
  await writeAtomic(join(dir, 'report.md'), `${markdown.join('\n\n')}\n`);
  return written;
}

/** Figures are unrounded. An interval's ends and a cell's tags get columns of their own. */
function sheetRows({ columns, rows }: Table): (string | number | null | undefined)[][] {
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
  return Array.from({ length: rows.length + 1 }, (_, line) =>
    fields.map(({ [line]: cell }) => (typeof cell === 'string' ? printable(cell) : cell)),
  );
}
