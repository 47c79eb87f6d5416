import type { Command } from 'commander';
import { positiveInteger } from '../options/values.js';
import { EXIT, type JsonFlag, printResult } from '../output.js';
import { seedNumber } from './corpus-flags.js';

export function registerReview(dataset: Command): void {
  const review = dataset
    .command('review')
    .description("have two people check a sample of an audit's decisions, blinded");
  review
    .command('sample')
    .description('draw a sample by dataset and decision, and write its packets and sheets')
    .argument('<outcomes...>', "an audit's folder or outcomes.jsonl, or a table of id and outcome")
    .requiredOption('--out <dir>', 'a new folder for the review')
    .option('--per-group <n>', 'instances from each dataset and decision', positiveInteger, 100)
    .option('--seed <n>', 'the seed of the sample', seedNumber, 1)
    .option('--json', 'print one JSON document')
    .action(async (outcomes: string[], flags: JsonFlag & { out: string; perGroup: number; seed: number }) => {
      const { sampleForReview } = await import('../../datasets/index.js');
      const { formatSample } = await import('./format-review.js');
      const sample = await sampleForReview({ ...flags, outcomes });
      printResult(flags, sample, () => formatSample(sample));
    });
  review
    .command('score')
    .description('read the sheets back, and give the Supported, Contradicted and Insufficient rates')
    .argument('<dir>', "the review's folder")
    .option('--json', 'print one JSON document')
    .action(async (dir: string, flags: JsonFlag) => {
      const { scoreReview } = await import('../../datasets/index.js');
      const { formatScore } = await import('./format-review.js');
      const score = await scoreReview(dir);
      printResult(flags, score, () => formatScore(score));
      if (!score.complete) process.exitCode = EXIT.incomplete;
    });
}
