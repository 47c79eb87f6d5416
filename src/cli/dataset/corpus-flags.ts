import { existsSync } from 'node:fs';
import { type Command, InvalidArgumentError } from 'commander';
import { type ColumnMapping, FIELDS, type Field } from '../../datasets/corpus/formats.js';
import type { CorpusOptions, DatasetInput } from '../../datasets/index.js';
import type { JsonFlag } from '../output.js';
import { withProgress } from './progress.js';

export interface CorpusFlags extends JsonFlag {
  column?: ColumnMapping;
}

export interface OutcomeFlags {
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

export function withCorpus<Result>(
  files: string[],
  flags: CorpusFlags,
  use: (options: CorpusOptions) => Promise<Result>,
): Promise<Result> {
  return withProgress((onProgress) => use({ files: files.map(asInput), columns: flags.column, onProgress }));
}

export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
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
