import { once } from 'node:events';
import { type Command, InvalidArgumentError } from 'commander';
import { withInterrupt } from '../interrupt.js';
import { printNote, printResult } from '../output.js';
import {
  addReportOptions,
  folderOptionsFrom,
  type ReportFlags,
  reportOptionsFrom,
} from '../report/report-flags.js';

export function register(program: Command): void {
  addReportOptions(
    program
      .command('view')
      .description('serve the report on this machine, and follow a running sweep')
      .argument('<dir...>', 'as for report')
      .option('--port <n>', 'on 127.0.0.1; 0 takes any free one', port, 7878),
  ).action(view);
}

function port(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError('Give a port from 0 to 65535.');
  return Number(text);
}

async function view(dirs: string[], flags: ReportFlags & { port: number }): Promise<void> {
  const { AWAITED, serveReport, withFolders } = await import('../../report/index.js');
  const options = await reportOptionsFrom(flags);
  await withFolders(dirs, { ...(await folderOptionsFrom(flags)), awaitRuns: true }, async (folders) => {
    const { url, close } = await serveReport(folders, { ...options, port: flags.port });
    await withInterrupt(async (signal) => {
      printResult(flags, { url }, () => url);
      for (const { path, track } of folders)
        if (track === AWAITED) printNote(`Waiting for a run to begin in ${path}.`);
      printNote('Serving the report. Ctrl-C stops.');
      await once(signal, 'abort');
      await close();
    });
  });
}
