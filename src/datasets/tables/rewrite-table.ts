import { mkdir } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { stringify } from 'csv-stringify/sync';
import { throwOnRejects } from './bad-rows.js';
import { type Database, runWithProgress, sqlName, sqlText } from './database.js';
import { LineWriter } from './line-writer.js';
import { streamText } from './read-text-cells.js';
import { replaceMember } from './replace-member.js';
import { filledCsvRows } from './scan-table.js';
import { jsonObjects, parquetSource, type Table } from './table.js';

export interface Rewrite {
  labelColumn: string;
  /** For each row its new label, `'keep'` for the one it has, or `'drop'`. */
  edits: readonly (0 | 1 | 'keep' | 'drop')[];
  path: string;
}

/** Row groups of about 30 MB of text for function-sized rows. One thread makes the bytes repeatable. */
export async function copyToParquet(database: Database, query: string, path: string): Promise<void> {
  const [[threads] = []] = (
    await database.connection.runAndReadAll("SELECT current_setting('threads')")
  ).getRows();
  await database.connection.run('SET threads = 1');
  const options = 'FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE 2048';
  await runWithProgress(
    database,
    `writing ${basename(path)}`,
    `COPY (${query}) TO ${sqlText(path)} (${options})`,
  );
  await database.connection.run(`SET threads = ${threads}`);
}

/** Writes a table again in its own format. No cell but the label changes. */
export async function rewriteTable(database: Database, table: Table, rewrite: Rewrite): Promise<void> {
  await mkdir(dirname(rewrite.path), { recursive: true });
  if (table.kind !== 'csv' && table.kind !== 'parquet') return rewriteJson(database, table, rewrite);

  await database.connection.run(
    "CREATE OR REPLACE TEMP TABLE edits AS SELECT unnest(string_split($edits, ',')) AS edit",
    { edits: rewrite.edits.join(',') },
  );
  const label = table.columns.indexOf(rewrite.labelColumn);
  const edited = (rows: string, column: string, type: string): string =>
    `SELECT original.* REPLACE (CASE edit WHEN 'keep' THEN original.${column} ELSE edit::${type} END AS ${column})
     FROM (${rows}) AS original POSITIONAL JOIN edits WHERE edit NOT IN ('drop', '')`;

  if (table.kind === 'parquet') {
    const query = edited(
      `FROM ${parquetSource(table)}`,
      sqlName(rewrite.labelColumn),
      table.types[label] ?? '',
    );
    return copyToParquet(database, query, rewrite.path);
  }
  // A spreadsheet's semicolons, byte-order mark and line ends are not part of the dataset's format.
  const delimiter = /\.tsv(\.gz)?$/i.test(table.path) ? '\t' : ',';
  const header = stringify([table.columns], { delimiter });
  const options = `FORMAT csv, HEADER false, DELIMITER ${sqlText(delimiter)}, PREFIX ${sqlText(header)},
    SUFFIX ${sqlText('\n')}, COMPRESSION ${table.gzip ? 'gzip' : 'uncompressed'}`;
  const query = edited(filledCsvRows(table), `c${label}`, 'VARCHAR');
  const copy = `COPY (${query}) TO ${sqlText(rewrite.path)} (${options})`;
  await runWithProgress(database, `writing ${basename(rewrite.path)}`, copy);
  // This is the first read of every column, and a row that it set aside would shift all later labels.
  await throwOnRejects(database, table);
}

async function rewriteJson(database: Database, table: Table, rewrite: Rewrite): Promise<void> {
  const { labelColumn, edits, path } = rewrite;
  const [open, between, close] = table.kind === 'json' ? ['[\n', ',\n', '\n]\n'] : ['', '\n', '\n'];
  const writer = new LineWriter(path, { gzip: table.gzip });
  writer.write(open);
  let position = 0;
  let written = 0;
  const objects = { cells: ['json'], from: jsonObjects(table) };
  for await (const chunk of streamText(database, table, objects)) {
    for (const [object] of chunk) {
      const edit = edits[position++];
      if (!object || edit === 'drop' || edit === undefined) continue;
      if (written++ > 0) writer.write(between);
      writer.write(
        edit === 'keep' ? object : replaceMember(object, labelColumn, (old) => inTypeOf(old, edit)),
      );
    }
  }
  if (written > 0 || table.kind === 'json') writer.write(close);
  writer.close();
}

function inTypeOf(old: string, label: 0 | 1): string {
  if (/^(true|false)$/.test(old)) return String(label === 1);
  return old.startsWith('"') ? `"${label}"` : String(label);
}
