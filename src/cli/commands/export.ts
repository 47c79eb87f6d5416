import { type Command, Option } from 'commander';
import { UPSTREAM_FORMATS } from '../../tracks.js';
import { type JsonFlag, printResult } from '../output.js';

interface ExportFlags extends JsonFlag {
  format?: string;
  out?: string;
}

export function register(program: Command): void {
  program
    .command('export')
    .description("write a run's results in an upstream harness's format")
    .argument('<dir>', 'the run folder')
    .addOption(
      new Option('--format <format>', "default: that of the run's track").choices(
        UPSTREAM_FORMATS.map(({ name }) => name),
      ),
    )
    .option('--out <dir>', 'where to write (default: DIR/FORMAT)')
    .option('--json', 'print one JSON document')
    .action(exportRun);
}

async function exportRun(dir: string, flags: ExportFlags): Promise<void> {
  const { exportResults } = await import('../../report/upstream.js');
  const exported = await exportResults(dir, flags);
  printResult(flags, exported, () => `Wrote the scored trials to ${exported.out}`);
}
