import { printable } from '../host/index.js';
import { rowTexts } from './cells.js';
import type { Grid } from './table.js';

const MARKUP_SIGN = /[\\`*[\]<>|&~$#!@]/;
/** An underscore between two letters or digits is never emphasis. */
const EMPHASIS_UNDERSCORE = /(?<![a-z\d])_|_(?![a-z\d])/;
/** The sign by which a bare address becomes a link. */
const ADDRESS_SIGN = /:(?=\/\/)|(?<=www)\./;
const ACTIVE = new RegExp(
  [MARKUP_SIGN, EMPHASIS_UNDERSCORE, ADDRESS_SIGN].map(({ source }) => source).join('|'),
  'gi',
);

/** One line that renders as the text it is. */
export function markdownText(text: string): string {
  return printable(text)
    .replace(/\s+/g, ' ')
    .trim()
    .replace(ACTIVE, '\\$&')
    .replace(/^([-+]|\d+[.)])(?= )/, (marker) => `${marker.slice(0, -1)}\\${marker.slice(-1)}`);
}

export function markdownTable(grid: Grid): string {
  const { columns } = grid;
  return [
    columns.map(({ title }) => markdownText(title)),
    columns.map(({ format }) => (format ? '---:' : '---')),
    ...rowTexts(grid).map((row) => row.map(markdownText)),
  ]
    .map((cells) => `| ${cells.join(' | ')} |`)
    .join('\n');
}
