import type { Command } from 'commander';
import type { CorrectOptions, EvaluateOptions } from '../../datasets/index.js';
import {
  addCorpusOptions,
  addOutcomeOptions,
  addThreshold,
  type CorpusFlags,
  seedNumber,
  type Thresholds,
  withCorpus,
} from '../dataset/corpus-flags.js';
import { choice, collect, positiveInteger } from '../options/values.js';
import { EXIT, type JsonFlag, printResult } from '../output.js';

type EvaluateFlags = CorpusFlags &
  Omit<EvaluateOptions, 'files' | 'threshold'> & { detector?: string[]; threshold?: Thresholds };

const datasets = (): Promise<typeof import('../../datasets/index.js')> => import('../../datasets/index.js');
const format = (): Promise<typeof import('../dataset/format.js')> => import('../dataset/format.js');

export function register(program: Command): void {
  const dataset = program
    .command('dataset')
    .description('describe, review and correct function-level datasets, and evaluate detectors on them');
  const onCorpus = (name: string, description: string): Command =>
    addCorpusOptions(dataset.command(name).description(description));

  addOutcomeOptions(
    onCorpus('stats', 'count rows, distinct bodies, conflicts, leakage, projects, CWEs and outcomes'),
  )
    .option('--top <n>', 'how many projects and CWEs to list', positiveInteger, 10)
    .action(async (files: string[], flags: CorpusFlags & { top: number }) => {
      // Not through the index: counting needs neither the schemas nor the parsers that it would load.
      const { datasetStats } = await import('../../datasets/describe/dataset-stats.js');
      printResult(flags, await withCorpus(files, flags, datasetStats), (await format()).formatStats);
    });

  onCorpus('conflicts', 'list bodies that carry both labels, and leakage between splits')
    .option('--out <file>', 'write every conflicting copy to this CSV file')
    .action(async (files: string[], flags: CorpusFlags & { out?: string }) => {
      const conflicts = await withCorpus(files, flags, (await datasets()).datasetConflicts);
      printResult(flags, conflicts, (await format()).formatConflicts);
    });

  onCorpus('instances', 'write the vulnerable rows as instances for `audit run`')
    .requiredOption('--out <file>', 'the JSON Lines file to write')
    .action(async (files: string[], flags: CorpusFlags & { out: string }) => {
      const summary = await withCorpus(files, flags, (await datasets()).writeInstances);
      printResult(flags, summary, (await format()).formatInstances);
    });

  registerReview(dataset);

  dataset
    .command('agree')
    .description("compare two labellings: raw and chance agreement, Cohen's kappa, and each disagreement")
    .argument('<first>', "a table of id and label, or an audit's outcomes")
    .argument('<second>', 'another')
    .option('--json', 'print one JSON document')
    .action(async (first: string, second: string, flags: JsonFlag) => {
      const agreement = await (await datasets()).agreeOnLabels(first, second);
      printResult(flags, agreement, (await format()).formatAgreement);
    });

  addOutcomeOptions(onCorpus('correct', 'build a corrected, deduplicated, merged and split release'))
    .option('--changes <file>', 'a published label_changes.csv; repeatable', collect)
    .requiredOption('--out <dir>', 'the folder of the release')
    .option('--seed <n>', 'the seed of the 80/10/10 split', seedNumber, 1)
    .addOption(choice('--keep-together <what>', 'also keep these in one split', ['commit', 'project']))
    .option('--keep-unaudited', 'keep vulnerable rows that have no outcome')
    .option('--keep-duplicates', "keep byte-identical rows in each dataset's own files")
    .option('--add-fixed', 'add the fixed side (func_after) of each confirmed function to the merged dataset')
    .action(async (files: string[], flags: CorpusFlags & Omit<CorrectOptions, 'files'>) => {
      const release = await withCorpus(files, flags, (await datasets()).correctDatasets);
      const { formatRelease } = await format();
      printResult(flags, release, () => formatRelease(release, flags.out));
    });

  onCorpus('evaluate', 'measure detectors under original and corrected labels')
    .option('--corrected <dir>', 'the release that `dataset correct` made of these files')
    .option(
      '--detector <spec>',
      'one or more of tokens (the default), linevul, codet5, devign, reveal, deepdfa (each with optional :KEY=VALUE,…), scores:FILE and command:COMMAND; NAME= in front names one',
      collect,
    )
    .option('--seeds <n>', 'how often each detector is trained on each set of labels', positiveInteger, 3)
    .option(
      '--threshold <rule>',
      'validation (the default, but 0.5 for linevul) or a number; NAME=RULE for one detector; repeatable',
      addThreshold,
    )
    .option('--reselect-threshold', 'in O/C and O/E, choose the threshold on the corrected validation labels')
    .addOption(
      choice('--splits <whose>', "default: a dataset's own if it has them, else the release's", [
        'original',
        'release',
      ]),
    )
    .option('--resamples <n>', 'of the bootstrap', positiveInteger, 1000)
    .option('--out <dir>', 'store evaluation.json, and the checkpoints, models, logs and scores of detectors')
    .option('--retrain', 'train detectors again although --out holds their models')
    .option('--python <path>', 'run the networks with this Python, and install no environment')
    .action(async (words: string[], { detector, threshold, ...flags }: EvaluateFlags) => {
      const { evaluateDetectors, formatEvaluation } = await datasets();
      const { filesAndDetectors } = await import('../dataset/files-and-detectors.js');
      const { files, detectors } = filesAndDetectors(words, detector, dataset.args);
      const options = { ...flags, ...threshold, detectors };
      printResult(flags, await withCorpus(files, options, evaluateDetectors), formatEvaluation);
    });
}

function registerReview(dataset: Command): void {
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
      const { formatSample } = await import('../dataset/format-review.js');
      printResult(flags, await (await datasets()).sampleForReview({ ...flags, outcomes }), formatSample);
    });
  review
    .command('score')
    .description('read the sheets back, and give the Supported, Contradicted and Insufficient rates')
    .argument('<dir>', "the review's folder")
    .option('--json', 'print one JSON document')
    .action(async (dir: string, flags: JsonFlag) => {
      const score = await (await datasets()).scoreReview(dir);
      printResult(flags, score, (await import('../dataset/format-review.js')).formatScore);
      if (!score.complete) process.exitCode = EXIT.incomplete;
    });
}
