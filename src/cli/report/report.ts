import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { formatSize } from '../../cases/snapshots/cache/size.js';
import { assertReplaceable } from '../../host/index.js';
import type { Report, Source } from '../../report/index.js';
import { trackOf, withFolders } from '../../report/inputs/folders.js';
import { printNote, printResult } from '../output.js';
import { folderOptionsFrom, type ReportFlags, reportOptionsFrom } from './report-flags.js';

export interface OutputFlags {
  html?: string;
  out?: string;
  maxSize?: number;
}

export async function report(dirs: string[], flags: ReportFlags & OutputFlags): Promise<void> {
  const options = await reportOptionsFrom(flags);
  await withFolders(dirs, await folderOptionsFrom(flags), async (folders) => {
    // One folder prints as the command that filled it did, unless published scores are to stand beside it.
    const printsLeaderboards = !flags.json && (folders.length > 1 || options.published !== undefined);
    let sources: Source[] = [];
    if (flags.html !== undefined || flags.out !== undefined || printsLeaderboards) {
      const { buildReport, formatReport, readSources } = await import('../../report/index.js');
      sources = await readSources(folders);
      const built = buildReport(sources, options);
      await writeOutputs(built, flags);
      if (printsLeaderboards) return printResult(flags, undefined, () => formatReport(built));
    }
    const summaries = await Promise.all(
      folders.map((folder, index) => trackOf(folder).summarize(folder.dir, sources[index]?.content)),
    );
    const runs = folders.map(({ path: dir, track }, at) => ({
      dir,
      track,
      summary: summaries[at]?.document,
    }));
    const document = runs.length === 1 ? runs[0]?.summary : { format: 1, runs };
    printResult(flags, document, () => summaries.map(({ text }) => text).join('\n'));
    for (const warning of folders.flatMap(({ warnings }) => warnings)) printNote(warning);
  });
}

export async function writeOutputs(built: Report, { html, out, maxSize }: OutputFlags): Promise<void> {
  const { writeHtml, writeReportFiles } = await import('../../report/index.js');
  const { HTML_REPORT } = await import('../../report/output/write-html.js');
  if (html !== undefined) await assertReplaceable(html, HTML_REPORT);
  if (out !== undefined) {
    const [markdown, ...others] = await writeReportFiles(built, out);
    printNote(`Wrote ${markdown}, and beside it ${others.length} CSV and SVG files.`);
  }
  if (html !== undefined) {
    const written = await writeHtml(built, html, { maxMegabytes: maxSize });
    printNote(`Wrote the report (${formatSize(written.bytes)}). Open ${pathToFileURL(resolve(html))}`);
    if (written.trial_pages_left_out > 0) {
      printNote(
        `It has ${written.trial_pages} trial pages, and no room for ${written.trial_pages_left_out} more. Raise --max-size, or use \`vulntrial view\`.`,
      );
    }
  }
}
