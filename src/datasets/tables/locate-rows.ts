import { type Table, tableBytes } from './table.js';

const [TAB, LF, CR, SPACE, QUOTE] = [9, 10, 13, 32, 34];

/**
 * Where a person finds each row, given its 0-based position among the rows. DuckDB counts records,
 * but one function spans many lines of a CSV file, so the lines are counted here.
 */
export async function locateRows(table: Table, positions: readonly number[]): Promise<string[]> {
  if (table.kind === 'parquet' || table.kind === 'json') {
    return positions.map((position) => `${table.kind === 'json' ? 'item' : 'row'} ${position + 1}`);
  }
  const csv = table.kind === 'csv' ? table : undefined;
  const delimiter = csv?.delimiter.charCodeAt(0);
  const headerLine = csv ? csv.linesAboveHeader + 1 : 0;
  const last = Math.max(...positions);
  const starts: number[] = [];
  let line = 1;
  let start = 1;
  let quoted = false;
  let filled = false;
  for await (const chunk of tableBytes(table) as AsyncIterable<Buffer>) {
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at];
      if (byte === LF) {
        line++;
        if (!quoted) [start, filled] = [line, false];
      } else if (csv && byte === QUOTE) quoted = !quoted;
      else if (!filled && byte !== CR && byte !== SPACE && byte !== TAB && byte !== delimiter) {
        filled = true;
        if (start > headerLine) starts.push(start);
      }
    }
    if (starts.length > last) break;
  }
  return positions.map((position) => (starts[position] ? `line ${starts[position]}` : `row ${position + 1}`));
}

/** The line that holds each byte offset. The offsets ascend. */
export async function linesAtBytes(table: Table, offsets: readonly number[]): Promise<number[]> {
  const lines: number[] = [];
  let line = 1;
  let passed = 0;
  for await (const chunk of tableBytes(table) as AsyncIterable<Buffer>) {
    for (let end = chunk.indexOf(LF); end >= 0; end = chunk.indexOf(LF, end + 1)) {
      while ((offsets[lines.length] ?? Infinity) <= passed + end) lines.push(line);
      line++;
    }
    if (lines.length === offsets.length) break;
    passed += chunk.length;
  }
  return offsets.map((_offset, index) => lines[index] ?? line);
}
