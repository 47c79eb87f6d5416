import type { Command } from 'commander';
import { printResult } from '../output.js';
import { addCorpusOptions, type CorpusFlags, withCorpus } from './corpus-flags.js';

export function registerInstances(dataset: Command): void {
  addCorpusOptions(
    dataset.command('instances').description('write the vulnerable rows as instances for `audit run`'),
  )
    .requiredOption('--out <file>', 'the JSON Lines file to write')
    .action(async (files: string[], flags: CorpusFlags & { out: string }) => {
      const { writeInstances } = await import('../../datasets/index.js');
      const { formatInstances } = await import('./format.js');
      const summary = await withCorpus(files, flags, (corpus) =>
        writeInstances({ ...corpus, out: flags.out }),
      );
      printResult(flags, summary, () => formatInstances(summary));
    });
}
