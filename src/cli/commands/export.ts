import { join } from 'node:path';
import { type Command, Option } from 'commander';
import { type JsonFlag, printResult } from '../output.js';

interface ExportFlags extends JsonFlag {
  format: 'vloc';
  out?: string;
}

export function register(program: Command): void {
  program
    .command('export')
    .description("write a run's results in an upstream harness's format")
    .argument('<dir>', 'the run folder')
    .addOption(new Option('--format <format>').choices(['vloc']).makeOptionMandatory())
    .option('--out <dir>', 'where to write (default: DIR/FORMAT)')
    .option('--json', 'print one JSON document')
    .action(async (dir: string, flags: ExportFlags) => {
      const { exportVloc } = await import('../../locate/index.js');
      const folders = await exportVloc(dir, flags.out ?? join(dir, flags.format));
      printResult(flags, { format: flags.format, folders }, () => `Wrote ${folders.join(', ')}`);
    });
}
