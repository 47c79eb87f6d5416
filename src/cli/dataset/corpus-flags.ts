import { existsSync } from 'node:fs';
import { type Command, InvalidArgumentError } from 'commander';
import { type ColumnMapping, FIELDS, type Field } from '../../datasets/corpus/formats.js';
import type { CorpusOptions, DatasetInput, EvaluateOptions } from '../../datasets/index.js';
import { collect } from '../options/values.js';
import type { JsonFlag } from '../output.js';
import { withProgress } from './progress.js';

export interface CorpusFlags extends JsonFlag {
  column?: ColumnMapping;
  outcomes?: string[];
  review?: string[];
}

export function addCorpusOptions(command: Command): Command {
  return command
    .argument(
      '<files...>',
      'CSV, JSON Lines, JSON or Parquet tables, and side files; NAME=FILE names the dataset',
    )
    .option(
      '--column <field=name>',
      `the column that holds a field; repeatable. Fields: ${FIELDS.join(', ')}`,
      addColumn,
    )
    .option('--json', 'print one JSON document');
}

export function addOutcomeOptions(command: Command): Command {
  return command
    .option(
      '--outcomes <path>',
      "an audit's folder or outcomes.jsonl, or a table of id and outcome; repeatable",
      collect,
    )
    .option('--review <path>', "a scored review's folder or verdicts.csv; repeatable", collect);
}

/** Calls the library with the corpus and the command's other flags, which have the names of its options. */
export function withCorpus<Flags extends CorpusFlags, Result>(
  files: string[],
  flags: Flags,
  use: (options: NoInfer<Flags> & CorpusOptions & { reviews?: string[] }) => Promise<Result>,
): Promise<Result> {
  const options = { ...flags, files: files.map(asInput), columns: flags.column, reviews: flags.review };
  return withProgress((onProgress) => use({ ...options, onProgress }));
}

export function seedNumber(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('Give a whole number of at most 9 digits.');
  return Number(text);
}

/** A file whose own name has `=` in it is still that file. */
function asInput(text: string): DatasetInput {
  const [, dataset, path] = (!existsSync(text) && text.match(/^([^=/]+)=(.+)$/s)) || [];
  return path === undefined ? text : { dataset, path };
}

function addColumn(text: string, earlier: ColumnMapping = {}): ColumnMapping {
  const [, field, name] = text.match(/^(\w+)=(.*)$/s) ?? [];
  if (!FIELDS.includes(field as Field))
    throw new InvalidArgumentError(`Give FIELD=NAME, with one of: ${FIELDS.join(', ')}.`);
  return { ...earlier, [field as Field]: name };
}

export type Thresholds = Pick<EvaluateOptions, 'threshold' | 'thresholds'>;

export function addThreshold(text: string, earlier: Thresholds = {}): Thresholds {
  const [, name, value = ''] = text.match(/^(?:(.+)=)?(.*)$/) ?? [];
  const rule = value === 'validation' ? value : Number(value);
  if (value.trim() === '' || (rule !== 'validation' && !Number.isFinite(rule))) {
    throw new InvalidArgumentError('Give validation or a number, as in 0.5 or linevul=0.5.');
  }
  return name === undefined
    ? { ...earlier, threshold: rule }
    : { ...earlier, thresholds: { ...earlier.thresholds, [name]: rule } };
}
