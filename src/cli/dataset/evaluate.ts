import { type Command, InvalidArgumentError, Option } from 'commander';
import type { EvaluateOptions } from '../../datasets/index.js';
import { positiveInteger } from '../options/values.js';
import { printResult } from '../output.js';
import { addCorpusOptions, type CorpusFlags, collect, withCorpus } from './corpus-flags.js';

type Thresholds = Pick<EvaluateOptions, 'threshold' | 'thresholds'>;
type Flags = CorpusFlags &
  Omit<EvaluateOptions, 'files' | 'threshold'> & { detector?: string[]; threshold?: Thresholds };

export function registerEvaluate(dataset: Command): void {
  addCorpusOptions(
    dataset.command('evaluate').description('measure detectors under original and corrected labels'),
  )
    .option('--corrected <dir>', 'the release that `dataset correct` made of these files')
    .option(
      '--detector <spec>',
      'tokens (the default), [NAME=]scores:FILE or [NAME=]command:COMMAND; repeatable',
      collect,
    )
    .option('--seeds <n>', 'how often each detector is trained on each set of labels', positiveInteger, 3)
    .option(
      '--threshold <rule>',
      'validation (the default) or a number; NAME=RULE for one detector; repeatable',
      addThreshold,
    )
    .option('--reselect-threshold', 'in O/C and O/E, choose the threshold on the corrected validation labels')
    .addOption(
      new Option('--splits <whose>', "default: a dataset's own if it has them, else the release's").choices([
        'original',
        'release',
      ]),
    )
    .option('--resamples <n>', 'of the bootstrap', positiveInteger, 1000)
    .option('--out <dir>', 'store evaluation.json, and the models, logs and scores of commands')
    .option('--retrain', 'train commands again although --out holds their models')
    .action(async (files: string[], { detector, threshold, ...flags }: Flags) => {
      const { evaluateDetectors, formatEvaluation } = await import('../../datasets/index.js');
      const evaluation = await withCorpus(files, flags, (corpus) =>
        evaluateDetectors({ ...flags, ...corpus, ...threshold, detectors: detector }),
      );
      printResult(flags, evaluation, () => formatEvaluation(evaluation));
    });
}

function addThreshold(text: string, earlier: Thresholds = {}): Thresholds {
  const [, name, value = ''] = text.match(/^(?:(.+)=)?(.*)$/) ?? [];
  const rule = value === 'validation' ? value : Number(value);
  if (value.trim() === '' || (rule !== 'validation' && !Number.isFinite(rule))) {
    throw new InvalidArgumentError('Give validation or a number, as in 0.5 or linevul=0.5.');
  }
  return name === undefined
    ? { ...earlier, threshold: rule }
    : { ...earlier, thresholds: { ...earlier.thresholds, [name]: rule } };
}
