import { errorMessage, InputError } from '../../errors/index.js';
import type { Database } from './database.js';
import { linesAtBytes, locateRows } from './locate-rows.js';
import { type CsvTable, jsonObjects, MAX_ROW_BYTES, type Table } from './table.js';

const SHOWN = 10;
const TOO_LONG = `the row is past the limit of ${MAX_ROW_BYTES / 2 ** 20} MiB, or a quote is not closed`;

/** Thrown for one row while a table is scanned; the scan adds the file and the line. */
export class BadRow extends Error {}

export interface RowProblem {
  position: number;
  cause: string;
}

export async function badRowsError(table: Table, problems: readonly RowProblem[]): Promise<InputError> {
  const shown = problems.slice(0, SHOWN);
  const places = await locateRows(
    table,
    shown.map(({ position }) => position),
  );
  const messages = shown.map(({ cause }, index) => `${places[index]}: ${cause}`);
  return listError(table, messages, problems.length);
}

/** The rows that DuckDB set aside while it read a CSV file. Blank ones are no loss. */
export async function throwOnRejects(database: Database, table: CsvTable): Promise<void> {
  const result = await database.connection.runAndReadAll(
    `SELECT line_byte_position, min(error_type::VARCHAR), count(*) OVER () FROM reject_errors
     WHERE trim(csv_line, $filler) <> '' GROUP BY ALL ORDER BY 1 LIMIT ${SHOWN}`,
    { filler: ` \t\r\n\x1a${table.delimiter}` },
  );
  const rows = result.getRows();
  await database.connection.run('DROP TABLE reject_errors; DROP TABLE reject_scans');
  if (rows.length === 0) return;
  const causes: Record<string, string> = {
    'MISSING COLUMNS': `the row has fewer cells than the header's ${table.columns.length}`,
    'TOO MANY COLUMNS': `the row has more cells than the header's ${table.columns.length}; quote a cell that holds ${JSON.stringify(table.delimiter)}`,
    'UNQUOTED VALUE': 'a quote is not closed, or a quote inside a cell is not doubled',
    'LINE SIZE OVER MAXIMUM': TOO_LONG,
    'INVALID ENCODING': 'the text is not UTF-8. Save the file as "CSV UTF-8"',
    'INVALID STATE': 'the row is not valid CSV; check its quotes',
  };
  const lines = await linesAtBytes(
    table,
    rows.map(([offset]) => Number(offset)),
  );
  const messages = rows.map(([, type], index) => `line ${lines[index]}: ${causes[String(type)] ?? type}`);
  throw listError(table, messages, Number(rows[0]?.[2]));
}

/** DuckDB's failure to read a table, in the user's terms. */
export async function explainReadError(
  database: Database,
  table: Table,
  cause: unknown,
): Promise<InputError> {
  const message = errorMessage(cause);
  if (message.includes('maximum_object_size')) return new InputError(`${table.path}: ${TOO_LONG}`, { cause });
  const malformed = table.kind === 'jsonl' ? await malformedLines(database, table).catch(() => []) : [];
  if (malformed.length > 0) return badRowsError(table, malformed);
  if (message.includes('state machine'))
    return new InputError(`${table.path}: not valid CSV; check its quotes`, { cause });
  const [summary = ''] = message.replaceAll(table.source, table.path).split('\n');
  return new InputError(`${table.path}: ${summary.replace(/^[\w ]+ Error: /, '')}`, { cause });
}

async function malformedLines({ connection }: Database, table: Table): Promise<RowProblem[]> {
  const result = await connection.runAndReadAll(
    `SELECT position FROM (SELECT row_number() OVER () - 1 AS position, try(json_type(json)) AS type
     FROM ${jsonObjects(table, { ignoreErrors: true })}) WHERE type IS DISTINCT FROM 'OBJECT' ORDER BY 1`,
  );
  return result
    .getRows()
    .map(([at]) => ({ position: Number(at), cause: 'not a valid JSON object in UTF-8' }));
}

function listError({ path }: Table, messages: string[], total: number): InputError {
  const more = total > messages.length ? [`…and ${total - messages.length} more bad rows`] : [];
  return new InputError([...messages.map((message) => `${path}, ${message}`), ...more].join('\n'));
}
