import { basename, resolve } from 'node:path';
import { InputError } from '../../errors/index.js';
import type { Database, ProgressOptions } from '../tables/database.js';
import { openTable } from '../tables/open-table.js';
import type { Column } from '../tables/scan-table.js';
import { findColumn, hasColumn, type Table } from '../tables/table.js';
import { NEGATIVE, SPLIT_WORDS, type Split, splitNamedIn } from './cell-values.js';
import { type ColumnMapping, type Field, formatOf, holdsFunctions, resolveColumns } from './formats.js';
import { type CommitFacts, isSideFile, readSideFile } from './side-file.js';

/** A path, or a path with the name of the dataset that it belongs to. */
export type DatasetInput = string | { path: string; dataset?: string };

export interface CorpusOptions extends ProgressOptions {
  /** Tables of functions, and any side files. */
  files: readonly DatasetInput[];
  columns?: ColumnMapping;
}

export interface CorpusFile {
  table: Table;
  format: string;
  dataset: string;
  columns: ColumnMapping;
  /** The column that holds a non-vulnerable row's body where `columns.body` is empty. */
  unchangedBody?: string;
  /** What the file's name says. */
  split?: Split;
  /** Each vulnerable function is followed by its fixed one. */
  paired: boolean;
}

export interface Corpus {
  database: Database;
  files: CorpusFile[];
  sideFiles: string[];
  commits: Map<string, CommitFacts>;
}

/** Tells the files apart by their columns. No function is read yet. */
export async function openCorpus(database: Database, options: CorpusOptions): Promise<Corpus> {
  const { columns: mapping = {} } = options;
  const corpus: Corpus = { database, files: [], sideFiles: [], commits: new Map() };
  for (const input of options.files) {
    const { path, dataset } = typeof input === 'string' ? { path: input, dataset: undefined } : input;
    if (corpus.files.some(({ table }) => resolve(table.path) === resolve(path))) {
      throw new InputError(`${path}: the file is named twice`);
    }
    const table = await openTable(
      database,
      path,
      (names) => holdsFunctions(names, mapping) || isSideFile(names),
    );
    if (isSideFile(table.columns) && !hasColumn(table.columns, 'target', 'vul', mapping.label ?? 'label')) {
      await readSideFile(database, path, corpus.commits);
      corpus.sideFiles.push(path);
      continue;
    }
    const format = formatOf(table.columns);
    corpus.files.push({
      table,
      format: format.name,
      dataset: datasetName(dataset ?? format.dataset ?? nameWithoutSplit(path)),
      columns: resolveColumns(table, mapping),
      unchangedBody: findColumn(table, format.unchangedBody ?? []),
      split: splitNamedIn(basename(path)),
      paired: /(^|[^a-z])paired([^a-z]|$)/i.test(basename(path)),
    });
  }
  if (corpus.files.length === 0) throw new InputError('None of the files holds functions and labels.');
  for (const [field, column] of Object.entries(mapping)) {
    if (!corpus.files.some(({ table }) => hasColumn(table.columns, column))) {
      const known = corpus.files[0]?.table.columns.join(', ');
      throw new InputError(`--column ${field}=${column}: no file has that column. The first has: ${known}`);
    }
  }
  return corpus;
}

/** Only the wanted columns are decoded. */
export function columnsOf(
  { columns, unchangedBody }: CorpusFile,
  fields: readonly Field[],
): Partial<Record<Field, Column>> {
  const { body = '', label = '' } = columns;
  return {
    body:
      unchangedBody === undefined
        ? body
        : { name: body, otherwise: unchangedBody, when: { name: label, matches: NEGATIVE } },
    ...Object.fromEntries((['label', 'id', ...fields] as const).map((field) => [field, columns[field]])),
  };
}

/** `BigVul`, `Big-Vul` and `bigvul` are one dataset. The name is also safe as a folder's. */
export function datasetName(text: string): string {
  const name = text
    .normalize()
    .toLowerCase()
    .replace(/[^\p{L}\p{N}_]+/gu, '-')
    .replace(/^[-_]+|[-_]+$/g, '');
  return name.replace(/^(big|prime|diverse|mega)[-_]vul$/, '$1vul') || 'dataset';
}

/** `mine_train.csv` and `mine_test.csv` are parts of one dataset. */
function nameWithoutSplit(path: string): string {
  const notName = [...Object.values(SPLIT_WORDS).flat(), 'paired'];
  const [stem = ''] = basename(path).toLowerCase().split('.');
  return stem
    .split(/[-_ ]/)
    .filter((word) => !notName.includes(word))
    .join('-');
}
