import { type Command, Option } from 'commander';
import type { CorrectOptions } from '../../datasets/index.js';
import { printResult } from '../output.js';
import {
  addCorpusOptions,
  addOutcomeOptions,
  type CorpusFlags,
  collect,
  type OutcomeFlags,
  seedNumber,
  withCorpus,
} from './corpus-flags.js';

type Flags = CorpusFlags & OutcomeFlags & Omit<CorrectOptions, 'files'>;

export function registerCorrect(dataset: Command): void {
  const command = dataset
    .command('correct')
    .description('build a corrected, deduplicated, merged and split release');
  addOutcomeOptions(addCorpusOptions(command))
    .option('--changes <file>', 'a published label_changes.csv; repeatable', collect)
    .requiredOption('--out <dir>', 'the folder of the release')
    .option('--seed <n>', 'the seed of the 80/10/10 split', seedNumber, 1)
    .addOption(
      new Option('--keep-together <what>', 'also keep these in one split').choices(['commit', 'project']),
    )
    .option('--keep-unaudited', 'keep vulnerable rows that have no outcome')
    .option('--keep-duplicates', "keep byte-identical rows in each dataset's own files")
    .option('--add-fixed', 'add the fixed side (func_after) of each confirmed function to the merged dataset')
    .action(async (files: string[], flags: Flags) => {
      const { correctDatasets } = await import('../../datasets/index.js');
      const { formatRelease } = await import('./format.js');
      const release = await withCorpus(files, flags, (corpus) =>
        correctDatasets({ ...flags, ...corpus, reviews: flags.review }),
      );
      printResult(flags, release, () => formatRelease(release, flags.out));
    });
}
