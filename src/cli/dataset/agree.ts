import type { Command } from 'commander';
import { type JsonFlag, printResult } from '../output.js';

export function registerAgree(dataset: Command): void {
  dataset
    .command('agree')
    .description("compare two labellings: raw and chance agreement, Cohen's kappa, and each disagreement")
    .argument('<first>', "a table of id and label, or an audit's outcomes")
    .argument('<second>', 'another')
    .option('--json', 'print one JSON document')
    .action(async (first: string, second: string, flags: JsonFlag) => {
      const { agreeOnLabels } = await import('../../datasets/index.js');
      const { formatAgreement } = await import('./format.js');
      const agreement = await agreeOnLabels(first, second);
      printResult(flags, agreement, () => formatAgreement(agreement));
    });
}
