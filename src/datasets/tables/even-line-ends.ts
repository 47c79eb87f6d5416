import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import type { Database } from './database.js';
import { type CsvTable, type Table, tableBytes } from './table.js';

const [LF, CR, QUOTE] = [10, 13, 34];

/**
 * DuckDB reads a CSV file only if all its rows end the same way. If they do not, this points the table
 * at a copy whose rows end in LF, and resolves to true. Line ends within quoted cells stay as they are.
 */
export async function evenLineEnds(database: Database, table: Table): Promise<boolean> {
  if (table.kind !== 'csv') return false;
  const seen = new Set<string>();
  try {
    for await (const _chunk of withLfRows(table, seen));
  } catch {
    // Reading the table reports a damaged file, in better words.
    return false;
  }
  if (seen.size < 2) return false;
  const source = database.tempPath();
  const rows = withLfRows(table, seen);
  // A corrected copy is compressed if its table is, so the table stays so.
  if (table.gzip) await pipeline(rows, createGzip({ level: 1 }), createWriteStream(source));
  else await pipeline(rows, createWriteStream(source));
  table.source = source;
  return true;
}

/** Adds to `seen` each way in which a row ends. */
async function* withLfRows(table: CsvTable, seen: Set<string>): AsyncGenerator<Buffer> {
  const delimiter = table.delimiter.charCodeAt(0);
  let quoted = false;
  // A quote opens a cell only at its start, or goes on with one as the second of a doubled pair.
  let mayOpen = true;
  let afterCr = false;
  for await (const chunk of tableBytes(table) as AsyncIterable<Buffer>) {
    const even = Buffer.allocUnsafe(chunk.length);
    let length = 0;
    for (const byte of chunk) {
      if (afterCr) seen.add(byte === LF ? 'CRLF' : 'CR');
      else if (byte === LF && !quoted) seen.add('LF');
      const skipped = afterCr && byte === LF;
      afterCr = byte === CR && !quoted;
      if (!skipped) even[length++] = afterCr ? LF : byte;
      if (byte === QUOTE && (quoted || mayOpen)) [quoted, mayOpen] = [!quoted, true];
      else mayOpen = byte === delimiter || byte === LF || byte === CR;
    }
    yield even.subarray(0, length);
  }
  if (afterCr) seen.add('CR');
}
