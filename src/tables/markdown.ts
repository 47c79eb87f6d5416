import { printable } from '../host/index.js';
import { fullCellText } from './cells.js';
import type { Column, Table } from './table.js';

/** What starts markup anywhere in a line, and the signs by which a bare address becomes a link. */
const ACTIVE = /[\\`*_[\]<>|&~$#!@]|:(?=\/\/)|(?<=www)\./gi;

/** One line that renders as the text it is. */
export function markdownText(text: string): string {
  return printable(text)
    .replace(/\s+/g, ' ')
    .trim()
    .replace(ACTIVE, '\\$&')
    .replace(/^([-+]|\d+[.)])(?= )/, (marker) => `${marker.slice(0, -1)}\\${marker.slice(-1)}`);
}

export function markdownTable({ columns, rows }: Table): string {
  return [
    columns.map(({ title }) => markdownText(title)),
    columns.map(({ format }) => (format ? '---:' : '---')),
    ...rows.map((row) => row.map((cell, at) => markdownText(fullCellText(cell, columns[at] as Column)))),
  ]
    .map((cells) => `| ${cells.join(' | ')} |`)
    .join('\n');
}
