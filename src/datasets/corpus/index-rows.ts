import { hash } from 'node:crypto';
import { InputError } from '../../errors/index.js';
import { BadRow, badRowsError } from '../tables/bad-rows.js';
import { evenLineEnds } from '../tables/even-line-ends.js';
import { type Cells, scanTable } from '../tables/scan-table.js';
import {
  type Label,
  parseCommit,
  parseCwes,
  parseId,
  parseLabel,
  present,
  type Split,
  shown,
  splitNamedIn,
} from './cell-values.js';
import { type Corpus, type CorpusFile, columnsOf, datasetName } from './corpus.js';
import type { Field } from './formats.js';
import { normalSha1 } from './normalize-body.js';

/** What is remembered of a function. Its body stays in the file, so memory grows with rows and not bytes. */
export interface Row {
  file: CorpusFile;
  position: number;
  dataset: string;
  id: string;
  label: Label;
  /** Of the body's bytes as they are. */
  sha256: string;
  /** Absent for a body that is empty once it is normalized. */
  normalSha1: string | undefined;
  split: Split | undefined;
  project: string | undefined;
  commit: string | undefined;
  cwes: readonly string[];
}

export interface Pair {
  vulnerable: Row;
  fixed: Row;
}

export interface RowIndex {
  /** Each function once, in the order of the files. */
  rows: Row[];
  /** Each file's rows by position. A paired file that repeats rows of another file points at those. */
  byFile: Map<CorpusFile, Row[]>;
  pairs: Pair[];
}

const FIELDS: Field[] = ['dataset', 'split', 'pair_of', 'project', 'commit', 'cwe'];

export function rowKey({ dataset, id }: { dataset?: string; id: string }): string {
  return dataset === undefined ? id : `${dataset}:${id}`;
}

/** VulValidate's ids carry their dataset, as in `bigvul:178130`. */
export function withoutDataset(dataset: string, id: string): string {
  return id.toLowerCase().startsWith(`${dataset}:`) ? id.slice(dataset.length + 1) : id;
}

export async function indexRows(corpus: Corpus): Promise<RowIndex> {
  try {
    return await readIndex(corpus);
  } catch (error) {
    // Looking for mixed line ends takes a pass over the file, so it waits until a read has failed.
    if (!(error instanceof InputError)) throw error;
    for (const { table } of corpus.files)
      if (await evenLineEnds(corpus.database, table)) return indexRows(corpus);
    throw error;
  }
}

async function readIndex(corpus: Corpus): Promise<RowIndex> {
  const byFile = new Map<CorpusFile, Row[]>();
  const links: [Row, string][] = [];
  // Thousands of rows share a project or a commit, and one copy of each saves time and memory.
  const projectOf = remembered((text) => present(text)?.normalize());
  const commitOf = remembered(parseCommit);
  const cwesOf = remembered(parseCwes);
  const datasetOf = remembered((text) => (text ? datasetName(text) : undefined));
  const numbered = new Map<string, number>();

  for (const file of corpus.files) {
    const rows: Row[] = [];
    // The parts of a dataset without ids are numbered as if they were one file.
    const first = numbered.get(file.dataset) ?? 0;
    const visit = (cells: Cells<Field>, position: number): void => {
      // Only CSV cannot tell an empty body from none.
      if (cells.body === undefined && file.table.kind !== 'csv')
        throw new BadRow(`"${file.columns.body}" is missing`);
      const label = parseLabel(cells.label);
      if (file.paired && label === position % 2) {
        throw new BadRow('a paired file must hold each vulnerable function and then its fixed one');
      }
      const dataset = datasetOf(cells.dataset) ?? file.dataset;
      const commit = commitOf(cells.commit);
      const cwes = cwesOf(cells.cwe);
      const [sha256 = '', normal] = (cells.body ?? digests(new Uint8Array())).split(' ');
      const row: Row = {
        file,
        position,
        dataset,
        id:
          file.columns.id === undefined
            ? String(first + position)
            : withoutDataset(dataset, parseId(cells.id)),
        label,
        sha256,
        normalSha1: normal || undefined,
        split: parseSplit(cells.split) ?? file.split,
        project: projectOf(cells.project),
        commit,
        cwes: (cwes.length === 0 && corpus.commits.get(commit ?? '')?.cwes) || cwes,
      };
      rows.push(row);
      const partner = present(cells.pair_of);
      if (partner !== undefined) links.push([row, withoutDataset(dataset, parseId(partner))]);
    };
    await scanTable(corpus.database, file.table, columnsOf(file, FIELDS), visit, {
      field: 'body',
      to: digests,
    });
    if (file.paired && rows.length % 2 === 1) {
      throw await badRowsError(file.table, [
        { position: rows.length - 1, cause: 'the last pair is incomplete' },
      ]);
    }
    if (file.columns.id === undefined) numbered.set(file.dataset, first + rows.length);
    byFile.set(file, rows);
  }
  return joinPairs(byFile, links);
}

function joinPairs(byFile: Map<CorpusFile, Row[]>, links: [Row, string][]): RowIndex {
  const rows = [...byFile].flatMap(([file, members]) => (file.paired ? [] : members));
  const pairedFiles = [...byFile].filter(([file]) => file.paired);
  if (pairedFiles.length === 0 && links.length === 0) return { rows, byFile, pairs: [] };

  const byKey = new Map(rows.map((row) => [rowKey(row), row]));
  const pairs = new Map<string, Pair>();
  const addPair = (one: Row | undefined, other: Row | undefined): void => {
    if (!one || !other || one.label === other.label) return;
    const [vulnerable, fixed] = one.label === 1 ? [one, other] : [other, one];
    pairs.set(`${rowKey(vulnerable)}\n${rowKey(fixed)}`, { vulnerable, fixed });
  };
  for (const [, members] of pairedFiles) {
    for (const row of members) {
      const main = byKey.get(rowKey(row));
      if (main?.sha256 === row.sha256 && main.label === row.label) members[row.position] = main;
      else {
        rows.push(row);
        byKey.set(rowKey(row), row);
      }
      if (row.position % 2 === 1) addPair(members[row.position - 1], members[row.position]);
    }
  }
  for (const [row, id] of links) {
    addPair(byKey.get(rowKey(row)), byKey.get(rowKey({ dataset: row.dataset, id })) ?? byKey.get(id));
  }
  return { rows, byFile, pairs: [...pairs.values()] };
}

function digests(body: Uint8Array): string {
  return `${hash('sha256', body)} ${normalSha1(body) ?? ''}`;
}

function parseSplit(cell: string | undefined): Split | undefined {
  if (present(cell) === undefined) return undefined;
  const split = splitNamedIn(cell as string);
  if (!split) throw new BadRow(`the split ${shown(cell as string)} is not train, valid or test`);
  return split;
}

function remembered<Value>(parse: (cell: string | undefined) => Value): (cell: string | undefined) => Value {
  const values = new Map<string | undefined, Value>();
  return (cell) => {
    if (!values.has(cell)) values.set(cell, parse(cell));
    return values.get(cell) as Value;
  };
}
