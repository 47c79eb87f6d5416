import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { assertReplaceable } from '../../host/index.js';
import type { Report } from '../../report/index.js';
import { type Folder, withFolders } from '../../report/inputs/folders.js';
import { summarizeFolder } from '../../report/inputs/summarize-folder.js';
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
    const only = folders.length === 1 ? folders[0] : undefined;
    const asTheRunPrinted = only !== undefined && options.published === undefined;
    const printsReport = !(asTheRunPrinted || flags.json);
    let text = '';
    if (flags.html !== undefined || flags.out !== undefined || printsReport) {
      const { buildReport, formatReport, readSources } = await import('../../report/index.js');
      const built = buildReport(await readSources(folders), options);
      await writeOutputs(built, flags);
      if (printsReport) text = formatReport(built);
    }
    if (only && !printsReport) {
      const { summary, text: own } = await summarizeFolder(only);
      printResult(flags, summary, () => own);
    } else
      printResult(
        flags,
        flags.json && { format: 1, runs: await Promise.all(folders.map(described)) },
        () => text,
      );
    if (!printsReport) for (const warning of folders.flatMap(({ warnings }) => warnings)) printNote(warning);
  });
}

async function described(folder: Folder): Promise<object> {
  return { dir: folder.path, track: folder.track, summary: (await summarizeFolder(folder)).summary };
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
    printNote(
      `Wrote the report (${(written.bytes / 1e6).toFixed(1)} MB). Open ${pathToFileURL(resolve(html))}`,
    );
    if (written.trial_pages_left_out > 0) {
      printNote(
        `It has ${written.trial_pages} trial pages, and no room for ${written.trial_pages_left_out} more. Raise --max-size, or use \`vulntrial view\`.`,
      );
    }
  }
}
