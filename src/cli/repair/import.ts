import type { Command } from 'commander';
import { type JsonFlag, printNote, printResult } from '../output.js';

export function registerImport(repair: Command): void {
  repair
    .command('import')
    .description("make a run folder of CVE-Bench's result files, for reports and comparisons")
    .argument('<path...>', 'result files, or folders of them')
    .requiredOption('--out <dir>', 'the run folder')
    .option('--json', 'print one JSON document')
    .action(async (paths: string[], flags: JsonFlag & { out: string }) => {
      const { formatRepairSummary, importCveBench, summarizeRepair } = await import('../../repair/index.js');
      printNote(`Imported ${await importCveBench(paths, flags.out)} new results.`);
      const summary = await summarizeRepair(flags.out);
      printResult(flags, summary, () => formatRepairSummary(summary));
    });
}
