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
  const candidates = head
    .split(/\r\n|\r|\n/, MAX_LINES_ABOVE_HEADER + 1)
    .flatMap((line, linesAboveHeader) =>
      DELIMITERS.map((delimiter) => ({ columns: cells(line, delimiter), delimiter, linesAboveHeader })),
    );
  const widest = (best: Header, other: Header): Header =>
    other.columns.length > best.columns.length &&
    (best.columns.length < 2 || other.linesAboveHeader === best.linesAboveHeader)
      ? other
      : best;
  return candidates.find(({ columns }) => isHeader(columns)) ?? candidates.reduce(widest);
}

function cells(line: string, delimiter: string): string[] {
  try {
    return parse(line, { delimiter, relax_quotes: true })[0] ?? [];
  } catch {
    return [];
  }
}
