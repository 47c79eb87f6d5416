import { parse } from 'csv-parse/sync';

const DELIMITERS = [',', ';', '\t', '|'];
const MAX_LINES_ABOVE_HEADER = 10;

interface Header {
  columns: string[];
  delimiter: string;
  linesAboveHeader: number;
}

/**
 * The header alone decides the delimiter. The rows hold source code, which is so full of commas,
 * semicolons and tabs that a guess from them goes wrong.
 */
export function findHeader(head: string, isHeader: (columns: string[]) => boolean): Header {
  let widest: Header = { columns: [], delimiter: ',', linesAboveHeader: 0 };
  for (const [linesAboveHeader, line] of head.split(/\r\n|\r|\n/, MAX_LINES_ABOVE_HEADER + 1).entries()) {
    for (const delimiter of DELIMITERS) {
      const header = { columns: cells(line, delimiter), delimiter, linesAboveHeader };
      if (isHeader(header.columns)) return header;
      const inReach = widest.columns.length < 2 || linesAboveHeader === widest.linesAboveHeader;
      if (inReach && header.columns.length > widest.columns.length) widest = header;
    }
  }
  // The first line with several cells, so that a message can list the columns that the file does have.
  return widest;
}

function cells(line: string, delimiter: string): string[] {
  try {
    return parse(line, { delimiter, relax_quotes: true })[0] ?? [];
  } catch {
    return [];
  }
}
