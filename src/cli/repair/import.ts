import type { Command } from 'commander';
import { importAndPrint } from '../commands/import.js';
import type { JsonFlag } from '../output.js';

export function registerImport(repair: Command): void {
  repair
    .command('import')
    .description("make a run folder of CVE-Bench's result files, for reports and comparisons")
    .argument('<path...>', 'result files, or folders of them')
    .requiredOption('--out <dir>', 'the run folder')
    .option('--json', 'print one JSON document')
    .action((paths: [string, ...string[]], flags: JsonFlag & { out: string }) =>
      importAndPrint(paths, { ...flags, format: 'cve-bench' }),
    );
}
