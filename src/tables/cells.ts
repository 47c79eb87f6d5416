import type { Cell, Column, Grid, Interval, NumberFormat, RichCell } from './table.js';

const counts = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 });

const FORMATS: Record<NumberFormat, (value: number, digits: number) => string> = {
  count: (value) => counts.format(value),
  decimal: (value) => value.toFixed(1),
  score: (value, digits) => value.toFixed(digits),
  signed: (value, digits) => `${value < 0 ? '-' : '+'}${Math.abs(value).toFixed(digits)}`,
  percent: (value, digits) => `${(value * 100).toFixed(digits - 2)}%`,
  share: (value) => `${(value * 100).toFixed(2)}%`,
  usd: (value) => `$${value > 0 && value < 0.1 ? Number(value.toPrecision(2)) : value.toFixed(2)}`,
};

export function formatNumber(value: number | null | undefined, format: NumberFormat = 'count'): string {
  return value === null || value === undefined ? '-' : FORMATS[format](value, 3);
}

export function formatInterval(interval: Interval, format: NumberFormat = 'score'): string {
  return `[${interval.map((end) => FORMATS[format](end, format === 'signed' ? 3 : 2)).join(', ')}]`;
}

export function richCell(cell: Cell): RichCell {
  if (typeof cell === 'string') return { text: cell };
  return typeof cell === 'number' ? { value: cell } : (cell ?? {});
}

export function cellText({ text, value }: RichCell, { format }: Pick<Column, 'format'>): string {
  return text ?? formatNumber(value, format);
}

/** A cell's value, interval and tags as one text, for the forms that cannot draw them. */
export function fullCellText(cell: Cell, column: Column): string {
  const rich = richCell(cell);
  return [
    cellText(rich, column),
    rich.interval && formatInterval(rich.interval, column.format),
    rich.tags?.length && `(${rich.tags.join(', ')})`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function rowTexts({ columns, rows }: Grid): string[][] {
  return rows.map((row) => columns.map((column, at) => fullCellText(row[at], column)));
}

/** `wrong_files` as `wrong files`. */
export function spaced(name: string): string {
  return name.replace(/[_-]/g, ' ');
}
