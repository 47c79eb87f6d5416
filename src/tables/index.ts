export { cellText, formatInterval, formatNumber, fullCellText, richCell, spaced } from './cells.js';
export { markdownTable, markdownText } from './markdown.js';
export type { Cell, Column, Interval, NumberFormat, RichCell, Table, Titled, Tone } from './table.js';
export { type ColumnOf, tableOf } from './table-of.js';
export { textTable } from './text-table.js';
