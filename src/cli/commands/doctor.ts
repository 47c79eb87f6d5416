import type { Command } from 'commander';
import { EXIT, type JsonFlag, printResult } from '../output.js';

export function register(program: Command): void {
  program
    .command('doctor')
    .description('say what this machine lacks, and how to get it')
    .option('--json', 'print one JSON document')
    .action(async (flags: JsonFlag) => {
      const { diagnose, formatDiagnosis } = await import('../doctor/diagnose.js');
      const diagnosis = await diagnose();
      printResult(flags, diagnosis, formatDiagnosis);
      if (!diagnosis.ok) process.exitCode = EXIT.checkFailed;
    });
}
