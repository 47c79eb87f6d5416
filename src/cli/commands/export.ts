import type { Command } from 'commander';
import { UPSTREAM_NAMES } from '../../tracks.js';
import { choice } from '../options/values.js';
import { type JsonFlag, printResult } from '../output.js';

export function register(program: Command): void {
  program
    .command('export')
    .description("write a run's results in an upstream harness's format")
    .argument('<dir>', 'the run folder')
    .addOption(choice('--format <format>', "default: that of the run's track", UPSTREAM_NAMES))
    .option('--out <dir>', 'where to write (default: DIR/FORMAT)')
    .option('--json', 'print one JSON document')
    .action(async (dir: string, flags: JsonFlag & { format?: string; out?: string }) => {
      const { exportResults } = await import('../../report/upstream.js');
      printResult(flags, await exportResults(dir, flags), ({ out }) => `Wrote the scored trials to ${out}`);
    });
}
