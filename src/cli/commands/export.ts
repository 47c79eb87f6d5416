import { join } from 'node:path';
import { type Command, Option } from 'commander';
import { type JsonFlag, printResult } from '../output.js';

interface ExportFlags extends JsonFlag {
  format?: 'vloc' | 'cve-bench';
  out?: string;
}

export function register(program: Command): void {
  program
    .command('export')
    .description("write a run's results in an upstream harness's format")
    .argument('<dir>', 'the run folder')
    .addOption(
      new Option('--format <format>', "default: that of the run's track").choices(['vloc', 'cve-bench']),
    )
    .option('--out <dir>', 'where to write (default: DIR/FORMAT)')
    .option('--json', 'print one JSON document')
    .action(exportRun);
}

async function exportRun(dir: string, flags: ExportFlags): Promise<void> {
  const { readManifest } = await import('../../runs/index.js');
  const format = flags.format ?? ((await readManifest(dir)).track === 'repair' ? 'cve-bench' : 'vloc');
  const out = flags.out ?? join(dir, format);
  const written =
    format === 'vloc'
      ? await (await import('../../locate/index.js')).exportVloc(dir, out)
      : await (await import('../../repair/index.js')).exportCveBench(dir, out);
  printResult(flags, { format, out, written }, () => `Wrote the scored trials to ${out}`);
}
