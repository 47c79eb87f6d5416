import { createReadStream } from 'node:fs';
import { pipeline, type Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { InputError } from '../../errors/index.js';
import { sqlText } from './database.js';

export const MAX_ROW_BYTES = 32 * 2 ** 20;

export interface TableFile {
  /** As the user named it, for messages. */
  path: string;
  /** What DuckDB opens. */
  source: string;
  gzip: boolean;
}

export type Table = TableFile & { columns: string[] } & (
    | { kind: 'csv'; delimiter: string; linesAboveHeader: number }
    | { kind: 'jsonl' | 'json' }
    | { kind: 'parquet'; types: string[] }
  );

export type CsvTable = Extract<Table, { kind: 'csv' }>;

/** Column names match whatever their letter case, and whether words are parted by space, `-` or `_`. */
export function columnKey(name: string): string {
  return name
    .trim()
    .toLowerCase()
    .replace(/[\s_-]+/g, '_');
}

export function hasColumn(columns: readonly string[], ...names: readonly string[]): boolean {
  return names.some((name) => columns.some((column) => columnKey(column) === columnKey(name)));
}

/** The table's own spelling of the first of `names` that it has. */
export function findColumn(table: Table, names: readonly string[]): string | undefined {
  for (const name of names) {
    const [found, second] = table.columns.filter((column) => columnKey(column) === columnKey(name));
    if (second !== undefined) {
      throw new InputError(
        `${table.path}: the columns "${found}" and "${second}" are ambiguous. Rename one.`,
      );
    }
    if (found !== undefined) return found;
  }
  return undefined;
}

export function tableBytes({ source, gzip }: TableFile): Readable {
  // The last stream of a pipeline receives every error, and its reader sees it there.
  return gzip ? pipeline(createReadStream(source), createGunzip(), () => {}) : createReadStream(source);
}

/**
 * Every cell as text, in columns `c0`, `c1`…, since a header may be empty or repeated. Bad rows are
 * set aside, so `throwOnRejects` must follow each read.
 */
export function csvSource(table: CsvTable): string {
  const columns = table.columns.map((_name, index) => `c${index}: 'VARCHAR'`).join(', ');
  return `read_csv(${sourceArguments(table)}, auto_detect = false, columns = {${columns}}, header = true,
    skip = ${table.linesAboveHeader}, delim = ${sqlText(table.delimiter)}, quote = '"', escape = '"',
    max_line_size = ${MAX_ROW_BYTES}, buffer_size = ${MAX_ROW_BYTES},
    store_rejects = true, rejects_line_size_limit = 1000)`;
}

export function jsonArguments(table: Table): string {
  const format = table.kind === 'json' ? 'array' : 'newline_delimited';
  return `${sourceArguments(table)}, format = '${format}', maximum_object_size = ${MAX_ROW_BYTES}`;
}

/** Each row's own text, in a column `json`. */
export function jsonObjects(table: Table, { ignoreErrors = false }: { ignoreErrors?: boolean } = {}): string {
  return `read_json_objects(${jsonArguments(table)}, ignore_errors = ${ignoreErrors})`;
}

export function parquetSource({ source }: TableFile): string {
  return `read_parquet(${sqlText(source)}, hive_partitioning = false)`;
}

function sourceArguments({ source, gzip }: TableFile): string {
  return `${sqlText(source)}, compression = '${gzip ? 'gzip' : 'uncompressed'}', hive_partitioning = false`;
}
