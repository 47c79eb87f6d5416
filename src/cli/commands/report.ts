import type { Command } from 'commander';
import { nonNegativeNumber } from '../options/values.js';
import { addReportOptions } from '../report/report-flags.js';

export function register(program: Command): void {
  addReportOptions(
    program
      .command('report')
      .description('print the leaderboard of stored results, and write it as a page or as files')
      .argument(
        '<dir...>',
        "run folders of any track, evaluations of detectors, or upstream's result folders",
      )
      .option('--html <file>', 'write one page that opens from disk, with every trial')
      .option('--max-size <megabytes>', 'room in that page for trials (default: 25)', nonNegativeNumber)
      .option('--out <dir>', 'write report.md, tables as CSV and charts as SVG'),
  ).action(async (dirs, flags) => (await import('../report/report.js')).report(dirs, flags));
}
