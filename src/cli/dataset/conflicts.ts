import type { Command } from 'commander';
import { printResult } from '../output.js';
import { addCorpusOptions, type CorpusFlags, withCorpus } from './corpus-flags.js';

export function registerConflicts(dataset: Command): void {
  addCorpusOptions(
    dataset
      .command('conflicts')
      .description('list bodies that carry both labels, and leakage between splits'),
  )
    .option('--out <file>', 'write every conflicting copy to this CSV file')
    .action(async (files: string[], flags: CorpusFlags & { out?: string }) => {
      const { datasetConflicts } = await import('../../datasets/index.js');
      const { formatConflicts } = await import('./format.js');
      const conflicts = await withCorpus(files, flags, (corpus) =>
        datasetConflicts({ ...corpus, out: flags.out }),
      );
      printResult(flags, conflicts, () => formatConflicts(conflicts));
    });
}
