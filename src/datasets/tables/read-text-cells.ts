import { basename } from 'node:path';
import type { DuckDBBlobVector, DuckDBVector } from '@duckdb/node-api';
import { explainReadError } from './bad-rows.js';
import { type Database, runWithProgress, sqlName } from './database.js';
import type { Table } from './table.js';

/** SQL: expressions of type text, and the table that they come from. */
export interface Selection {
  cells: string[];
  from: string;
}

/** The bytes are DuckDB's: they must be neither changed nor kept. */
export type Condense = (bytes: Uint8Array) => string;

const ROWS_PER_TEXT = 8192;

type TextRows = (string | null)[][];

/** The rows in order, a few thousand at a time, in constant memory. */
export async function* streamText(
  database: Database,
  table: Table,
  { cells, from }: Selection,
): AsyncGenerator<TextRows> {
  try {
    // As bytes, because the client's own decoding drops a byte-order mark from the start of a cell.
    const result = await database.connection.stream(
      `SELECT ${cells.map((cell) => `encode(${cell})`)} FROM ${from}`,
    );
    let count = 0;
    for await (const chunk of result) {
      const vectors = cells.map((_cell, index) => chunk.getColumnVector(index));
      const rows = Array.from({ length: chunk.rowCount }, (_row, row) =>
        vectors.map((vector) => textOf(bytesAt(vector, row))),
      );
      // The garbage collector does not see DuckDB's memory, and would free it too late.
      chunk.reset();
      count += rows.length;
      database.report({ stage: `reading ${basename(table.path)}`, rows: count });
      yield rows;
    }
  } catch (error) {
    throw await explainReadError(database, table, error);
  }
}

/**
 * The rows in order, with one large cell condensed. DuckDB fills an ordered stream from one thread but
 * a table from all, so the small rows go to a table first, and `condense` runs beside the reading.
 */
export async function* condensedText(
  database: Database,
  table: Table,
  { cells, from }: Selection,
  column: number,
  condense: Condense,
): AsyncGenerator<TextRows> {
  const { BLOB, DuckDBScalarFunction, VARCHAR } = await import('@duckdb/node-api');
  const name = basename(database.tempPath());
  database.connection.registerScalarFunction(
    DuckDBScalarFunction.create({
      name,
      parameterTypes: [BLOB],
      returnType: VARCHAR,
      mainFunction(_info, input, output) {
        const vector = input.getColumnVector(0);
        for (let row = 0; row < input.rowCount; row++) {
          const bytes = bytesAt(vector, row);
          output.setItem(row, bytes && condense(bytes));
        }
        output.flush();
      },
    }),
  );
  const small = cells.map((cell, index) => (index === column ? `${sqlName(name)}(encode(${cell}))` : cell));
  // One JSON text for many rows crosses into JavaScript much faster than their cells.
  const create = `CREATE OR REPLACE TABLE condensed AS SELECT to_json([${small}])::VARCHAR AS cells FROM ${from}`;
  try {
    await runWithProgress(database, `reading ${basename(table.path)}`, create);
  } catch (error) {
    throw await explainReadError(database, table, error);
  }
  for (let first = 0; ; first += ROWS_PER_TEXT) {
    const batch = await database.connection.runAndReadAll(
      `SELECT string_agg(cells, ',' ORDER BY rowid) FROM condensed
       WHERE rowid >= ${first} AND rowid < ${first + ROWS_PER_TEXT}`,
    );
    const json = batch.value(0, 0);
    if (json === null) break;
    yield JSON.parse(`[${json}]`) as TextRows;
  }
  await database.connection.run('DROP TABLE condensed');
}

function bytesAt(vector: DuckDBVector, row: number): Uint8Array | null {
  return (vector as DuckDBBlobVector).getItemBytes(row);
}

function textOf(bytes: Uint8Array | null): string | null {
  return bytes && Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString();
}
