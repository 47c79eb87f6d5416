import type { Command } from 'commander';
import { positiveInteger } from '../options/values.js';
import { printResult } from '../output.js';
import {
  addCorpusOptions,
  addOutcomeOptions,
  type CorpusFlags,
  type OutcomeFlags,
  withCorpus,
} from './corpus-flags.js';

export function registerStats(dataset: Command): void {
  const command = dataset
    .command('stats')
    .description('count rows, distinct bodies, conflicts, leakage, projects, CWEs and outcomes');
  addOutcomeOptions(addCorpusOptions(command))
    .option('--top <n>', 'how many projects and CWEs to list', positiveInteger, 10)
    .action(async (files: string[], flags: CorpusFlags & OutcomeFlags & { top: number }) => {
      // Not through the index: counting needs neither the schemas nor the parsers that it would load.
      const { datasetStats } = await import('../../datasets/describe/dataset-stats.js');
      const { formatStats } = await import('./format.js');
      const stats = await withCorpus(files, flags, (corpus) =>
        datasetStats({ ...corpus, outcomes: flags.outcomes, reviews: flags.review, top: flags.top }),
      );
      printResult(flags, stats, () => formatStats(stats));
    });
}
