import { join } from 'node:path';
import { type Label, SPLITS, type Split } from '../corpus/cell-values.js';
import { type Pair, type Row, rowKey } from '../corpus/index-rows.js';
import { PROVENANCE_FIELDS, provenanceOf, scanFunctions } from '../corpus/scan-functions.js';
import { sqlText } from '../tables/database.js';
import { LineWriter } from '../tables/line-writer.js';
import { copyToParquet } from '../tables/rewrite-table.js';
import { MAX_ROW_BYTES } from '../tables/table.js';
import type { LabelSource } from './fate.js';
import type { FixedFunction } from './fixed-functions.js';
import type { Release } from './release-format.js';
import type { ReleasePlan } from './write-own-formats.js';

/** The columns of VulValidate's release, so that whatever reads that reads this. */
const COLUMNS = {
  id: 'VARCHAR',
  idx: 'BIGINT',
  dataset: 'VARCHAR',
  source_index: 'VARCHAR',
  target: 'INTEGER',
  func: 'VARCHAR',
  label_source: 'VARCHAR',
  pair_of: 'VARCHAR',
  role: 'VARCHAR',
  project: 'VARCHAR',
  commit_id: 'VARCHAR',
  code_link: 'VARCHAR',
  cwe: 'VARCHAR[]',
  cve: 'VARCHAR',
  lang: 'VARCHAR',
  source_target: 'INTEGER',
  repo_url: 'VARCHAR',
  file_name: 'VARCHAR',
};

type MergedRow = Record<Exclude<keyof typeof COLUMNS, 'idx'>, unknown> & {
  id: string;
  target: Label;
  label_source: LabelSource;
};

/** Writes `merged/`: each split as JSON Lines and Parquet, and its pairs as in PrimeVul. */
export async function writeMerged(
  { corpus, index, correction, splitOf }: ReleasePlan,
  fixedFunctions: Map<Row, FixedFunction>,
  dir: string,
): Promise<Release['merged']> {
  const { pairs, added } = allPairs(correction.pairs, fixedFunctions);
  const partners = new Map<string, string>();
  for (const { vulnerable, fixed } of pairs.toReversed())
    partners.set(vulnerable, fixed).set(fixed, vulnerable);
  const pairing = (id: string, target: Label): Pick<MergedRow, 'pair_of' | 'role'> => ({
    pair_of: partners.get(id) ?? null,
    role: partners.has(id) ? (target === 1 ? 'func_fix_before' : 'func_fix_after') : null,
  });

  const pathOf = (name: string): string => join(dir, 'merged', name);
  const splits = SPLITS.map((split) => ({ split, rows: 0, vulnerable: 0 }));
  const writers = SPLITS.map((split) => new LineWriter(pathOf(`${split}.jsonl`)));
  const sources = new Map<string, number>();
  const pairedRows = new Map<string, MergedRow>();
  let rows = 0;
  const emit = ({ id, ...rest }: MergedRow, split: Split): void => {
    const line = { id, idx: rows++, ...rest };
    const size = splits[SPLITS.indexOf(split)] as (typeof splits)[number];
    size.rows++;
    size.vulnerable += line.target;
    sources.set(line.label_source, (sources.get(line.label_source) ?? 0) + 1);
    writers[SPLITS.indexOf(split)]?.writeJson(line);
    if (partners.has(id)) pairedRows.set(id, line);
  };

  await scanFunctions(corpus, index, PROVENANCE_FIELDS, (row, body, cells, isRepeat) => {
    if (correction.mergedAs(row) !== row || isRepeat) return;
    const { label, source } = correction.fateOf(row);
    const provenance = provenanceOf(corpus, cells);
    const line: MergedRow = {
      id: rowKey(row),
      dataset: row.dataset,
      source_index: row.id,
      target: label as Label,
      func: body,
      label_source: source as LabelSource,
      ...pairing(rowKey(row), label as Label),
      project: provenance.project ?? null,
      commit_id: provenance.commit ?? null,
      code_link: provenance.commitUrl ?? null,
      cwe: provenance.cwes,
      cve: provenance.cve ?? null,
      lang: provenance.language ?? null,
      source_target: row.label,
      repo_url: provenance.repo ?? null,
      file_name: provenance.file ?? null,
    };
    emit(line, splitOf(row));
    const fixed = added.get(row);
    if (fixed) {
      const label_source = 'fixed_function_of_confirmed';
      const own = { id: fixed.id, target: 0, func: fixed.body, label_source, source_target: null } as const;
      emit({ ...line, ...own, ...pairing(fixed.id, 0) }, splitOf(row));
    }
  });
  for (const writer of writers) writer.close();

  const columns = Object.entries(COLUMNS).map(([name, type]) => `${name}: '${type}'`);
  for (const split of SPLITS) {
    const inSplit = pairs.filter(({ row }) => splitOf(row) === split);
    if (inSplit.length > 0) {
      const writer = new LineWriter(pathOf(`${split}_paired.jsonl`));
      for (const { vulnerable, fixed } of inSplit) {
        writer.writeJson({ ...pairedRows.get(vulnerable), pair_of: fixed });
        writer.writeJson({ ...pairedRows.get(fixed), pair_of: vulnerable });
      }
      writer.close();
    }
    const source = await corpus.database.plainPath(pathOf(`${split}.jsonl`));
    const query = `FROM read_json(${sqlText(source)}, format = 'newline_delimited', compression = 'uncompressed',
      hive_partitioning = false, maximum_object_size = ${MAX_ROW_BYTES}, columns = {${columns}})`;
    await copyToParquet(corpus.database, query, pathOf(`${split}.parquet`));
  }
  const vulnerable = splits.reduce((count, size) => count + size.vulnerable, 0);
  const label_sources = Object.fromEntries([...sources].sort(([a], [b]) => (a < b ? -1 : 1)));
  return { rows, vulnerable, pairs: pairs.length, label_sources, splits };
}

interface PairIds {
  /** The vulnerable side. */
  row: Row;
  vulnerable: string;
  fixed: string;
}

/** The dataset's own pairs and those that fixed functions make, with the fixed functions that are new rows. */
function allPairs(
  ownPairs: readonly Pair[],
  fixedFunctions: Map<Row, FixedFunction>,
): { pairs: PairIds[]; added: Map<Row, { id: string; body: string }> } {
  const pairs = new Map<string, PairIds>();
  const pair = (row: Row, fixed: string): unknown =>
    pairs.set(`${rowKey(row)}\n${fixed}`, { row, vulnerable: rowKey(row), fixed });
  for (const { vulnerable, fixed } of ownPairs) pair(vulnerable, rowKey(fixed));

  const added = new Map<Row, { id: string; body: string }>();
  const ids = new Map<FixedFunction, string>();
  for (const [row, fixed] of fixedFunctions) {
    const known = fixed.existing ? rowKey(fixed.existing) : ids.get(fixed);
    const id = known ?? `${rowKey(row)}:fixed`;
    if (known === undefined) added.set(row, { id, body: fixed.body });
    ids.set(fixed, id);
    pair(row, id);
  }
  return { pairs: [...pairs.values()], added };
}
