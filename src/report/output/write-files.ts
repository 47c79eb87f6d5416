import { join } from 'node:path';
import { assertReplaceable, isOwnOutput, type OutputKind, writeAtomic } from '../../host/index.js';
import { csvTable, markdownTable, markdownText } from '../../tables/index.js';
import type { Report } from '../build-report.js';
import { drawFigure } from '../charts/draw-chart.js';

const MARKDOWN_ROWS = 100;

const MARKDOWN_FILE = 'report.md';
const MARKDOWN_REPORT: OutputKind = {
  name: 'a report',
  recognizes: (text) => text.startsWith('# vulntrial report'),
};
const CHART_START = /^<svg xmlns="[^"]*" role="img" aria-label="[^"]*" viewBox="[^>]*font-family="Helvetica/;

/** Writes `report.md`, a CSV file for each table and an SVG file for each chart, and gives their paths. */
export async function writeReportFiles(report: Report, dir: string): Promise<string[]> {
  const files = reportFiles(report);
  const besideReport = await isOwnOutput(join(dir, MARKDOWN_FILE), MARKDOWN_REPORT);
  for (const [name, text] of files)
    await assertReplaceable(join(dir, name), kindOf(name, text, besideReport));
  for (const [name, text] of files) await writeAtomic(join(dir, name), text);
  return [...files.keys()].map((name) => join(dir, name));
}

function kindOf(name: string, text: string, besideReport: boolean): OutputKind {
  if (name === MARKDOWN_FILE) return MARKDOWN_REPORT;
  if (name.endsWith('.svg')) return { name: 'a chart', recognizes: (old) => CHART_START.test(old) };
  // A table's later columns change with the agents, so beside an earlier report the first one is enough.
  const headerEnd = besideReport ? /[,\n]/ : '\n';
  return { name: 'a table', recognizes: (old) => old.split(headerEnd, 1)[0] === text.split(headerEnd, 1)[0] };
}

/** Each file's text by its name, with `report.md` first. */
function reportFiles({ title, chapters }: Report): Map<string, string> {
  const files = new Map<string, string>();
  const markdown = [`# ${markdownText(title)}`];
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
        files.set(`${name}.svg`, `${drawFigure(block, 'file').markup}\n`);
        markdown.push(`![${markdownText(block.title)}](${name}.svg)`);
      }
      const table = block.type === 'table' ? block : block.data;
      if (table) {
        files.set(`${name}.csv`, csvTable(table));
        const long = table.rows.length > MARKDOWN_ROWS;
        markdown.push(
          long ? `Its ${table.rows.length} rows are in [${name}.csv](${name}.csv).` : markdownTable(table),
        );
      }
      if (block.caption) markdown.push(markdownText(block.caption));
    }
  }
  return new Map([[MARKDOWN_FILE, `${markdown.join('\n\n')}\n`], ...files]);
}
