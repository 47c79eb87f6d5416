import { createWriteStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { errorCode, errorMessage, InputError } from '../../errors/index.js';
import { decodeText } from '../../host/index.js';
import { explainReadError } from './bad-rows.js';
import { findHeader } from './csv-header.js';
import type { Database } from './database.js';
import { jsonObjects, parquetSource, type Table, type TableFile, tableBytes } from './table.js';

const HEAD_BYTES = 64 * 2 ** 10;
const JSON_ROWS_SAMPLED = 1000;
/** What people mistake for a table, by its first bytes. */
const NOT_TABLES = [
  ['PK\x03\x04', 'a zip archive or a workbook. Unpack it, or save the sheet as CSV.'],
  ['version https://git-lfs', 'a Git LFS pointer, not the data. Run `git lfs pull`.'],
  [
    'SQLite format 3',
    'an SQLite database. Export its functions as CSV; docs/datasets.md has the query for CVEfixes.',
  ],
] as const;

/**
 * Opens CSV, JSON Lines, a JSON array (each also gzipped) or Parquet, by content and not by name.
 * `isHeader` recognises the wanted columns, which tells a CSV file's delimiter.
 */
export async function openTable(
  database: Database,
  path: string,
  isHeader: (columns: string[]) => boolean,
): Promise<Table> {
  const { file, head } = await openFile(database, path).catch((cause: unknown) => {
    const reason = errorCode(cause) === 'ENOENT' ? 'no such file' : errorMessage(cause);
    throw new InputError(`${path}: ${reason}`, { cause });
  });
  const text = decodeText(head);
  if (text.trim() === '') throw new InputError(`${path}: the file is empty`);
  const [, refusal] = NOT_TABLES.find(([start]) => text.startsWith(start)) ?? [];
  if (refusal) throw new InputError(`${path}: this is ${refusal}`);
  if (text.startsWith('PAR1')) return describeParquet(database, file);
  if (/^\s*\{/.test(text)) return describeJson(database, file, 'jsonl');
  if (/^\s*\[\s*[{\]]/.test(text)) {
    await refuseUnclosedArray(file);
    return describeJson(database, file, 'json');
  }
  return { ...file, kind: 'csv', ...findHeader(text, isHeader) };
}

async function openFile(database: Database, path: string): Promise<{ file: TableFile; head: Buffer }> {
  const stats = await stat(path);
  if (stats.isDirectory()) throw new Error('this is a folder, not a file');
  if (!stats.isFile()) throw new Error('a table is read more than once, so it must be a file and not a pipe');
  const file = { path, source: await database.plainPath(path), gzip: false };
  file.gzip = (await readHead(file)).toString('hex', 0, 2) === '1f8b';
  const head = await readHead(file);
  const encoding = getBOMEncoding(head);
  return { file: encoding ? await asUtf8(file, encoding, database.tempPath()) : file, head };
}

async function readHead(file: TableFile): Promise<Buffer> {
  let head = Buffer.alloc(0);
  for await (const chunk of tableBytes(file)) {
    head = Buffer.concat([head, chunk as Buffer]);
    if (head.length >= HEAD_BYTES) break;
  }
  return head;
}

/** DuckDB takes an array that was cut off after a comma for a whole one. */
async function refuseUnclosedArray(file: TableFile): Promise<void> {
  let last: number | undefined;
  for await (const chunk of tableBytes(file))
    last = (chunk as Buffer).findLast((byte) => byte > 0x20) ?? last;
  if (last !== 0x5d)
    throw new InputError(`${file.path}: the JSON array has no closing bracket. Was it cut short?`);
}

/** Windows marks what it saves, and DuckDB reads JSON Lines only as UTF-8 without a byte-order mark. */
async function asUtf8(file: TableFile, encoding: string, source: string): Promise<TableFile> {
  const decoder = new TextDecoder(encoding, { fatal: true });
  await pipeline(
    tableBytes(file),
    async function* (chunks: AsyncIterable<Buffer>) {
      for await (const chunk of chunks) yield decoder.decode(chunk, { stream: true });
    },
    createWriteStream(source),
  );
  return { path: file.path, source, gzip: false };
}

async function describeParquet(database: Database, file: TableFile): Promise<Table> {
  const table: Table = { ...file, kind: 'parquet', columns: [], types: [] };
  const rows = await describe(database, table, `DESCRIBE FROM ${parquetSource(file)}`);
  return { ...table, columns: rows.map(([name = '']) => name), types: rows.map(([, type = '']) => type) };
}

async function describeJson(database: Database, file: TableFile, kind: 'json' | 'jsonl'): Promise<Table> {
  const table: Table = { ...file, kind, columns: [] };
  const sample = `FROM ${jsonObjects(table)} LIMIT ${JSON_ROWS_SAMPLED}`;
  const keys = await describe(database, table, `SELECT unnest(json_keys(json)) FROM (${sample})`);
  return { ...table, columns: [...new Set(keys.flat())] };
}

async function describe(database: Database, table: Table, sql: string): Promise<string[][]> {
  try {
    return (await database.connection.runAndReadAll(sql)).getRows() as string[][];
  } catch (error) {
    throw await explainReadError(database, table, error);
  }
}
