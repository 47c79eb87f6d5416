export { cellText, formatInterval, formatNumber, fullCellText, richCell, spaced } from './cells.js';
export { csvTable, type SheetRows, sheetText, withoutFormulaGuard } from './csv.js';
export { markdownTable, markdownText } from './markdown.js';
export type { Cell, Column, RichCell, Table, Titled, Tone } from './table.js';
export { type ColumnOf, countColumns, gridOf, plainGrid, tableIfAny, tableOf } from './table-of.js';
export { alignColumns, paragraphs, textTable } from './text-table.js';
