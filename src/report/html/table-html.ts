import {
  type Cell,
  type Column,
  cellText,
  formatInterval,
  type RichCell,
  richCell,
  type Table,
} from '../../tables/index.js';
import type { TableData } from '../browser/table-data.js';
import { Html, html, jsonScript } from './html.js';

const PAGE_ROWS = 50;
const GAUGE_WIDTH = 84;
/** From this length a text may break anywhere; a shorter one keeps to its line. */
const LONG_TEXT = 44;

/** The first rows are markup. All rows go along as data, from which the page sorts, filters and turns pages. */
export function tableHtml(table: Table): Html {
  const data = tableData(table);
  const headers = table.columns.map(
    ({ title, format, help, look }) =>
      html`<th scope="col" class="${format ? 'number' : 'text'} ${look}" title="${help}">${title}</th>`,
  );
  const rows = data.rows
    .slice(0, PAGE_ROWS)
    .map((row) => html`<tr>${row.map((cell) => new Html(data.cells[cell]?.[0] ?? ''))}</tr>`);
  return html`<div class="table" id="table-${table.id}" data-title="${table.title}">
<div class="scroll" role="region" tabindex="0" aria-label="${table.title}"><table><thead><tr>${headers}</tr></thead><tbody>${rows}</tbody></table></div>
${jsonScript(data)}</div>`;
}

function tableData({ columns, rows }: Table): TableData {
  const cells: TableData['cells'] = [];
  // Most cells of a long table repeat, such as an agent's name.
  const seen = columns.map(() => ({ plain: new Map<Cell, number>(), rich: new Map<Cell, number>() }));
  function add(cell: Cell, at: number): number {
    const [rich, column] = [richCell(cell), columns[at] as Column];
    const [markup, key] = [cellHtml(rich, column), (column.format ? rich.value : rich.text) ?? null];
    return cells.push(rich.tags?.length ? [markup, key, rich.tags.join(' ')] : [markup, key]) - 1;
  }
  function indexOf(cell: Cell, at: number): number {
    const isRich = typeof cell === 'object' && cell !== null;
    if (isRich && cell.link) return add(cell, at);
    const known = seen[at]?.[isRich ? 'rich' : 'plain'];
    const identity = isRich ? JSON.stringify(cell) : cell;
    let index = known?.get(identity);
    if (index === undefined) {
      index = add(cell, at);
      known?.set(identity, index);
    }
    return index;
  }
  return {
    pageRows: PAGE_ROWS,
    facets: columns.flatMap(({ facet }, index) => (facet ? index : [])),
    rows: rows.map((row) => row.map(indexOf)),
    cells,
  };
}

function cellHtml(cell: RichCell, column: Column): string {
  const { value, interval, text = '' } = cell;
  const known = typeof value === 'number';
  const classes = [
    column.format ? 'number' : (text.length > LONG_TEXT || text.includes('\n')) && 'long',
    column.look,
    column.look === 'shade' && known && `shade-${Math.round(value * 10)}`,
  ].filter(Boolean);
  const range = interval && html` <span class="interval">${formatInterval(interval, column.format)}</span>`;
  const gauge = column.look === 'gauge' && known && gaugeHtml(value, interval ?? [value, value]);
  return html`<td${classes.length > 0 && html` class="${classes.join(' ')}"`}>${gauge}${cellContent(cell, column)}${range}</td>`
    .markup;
}

export function cellContent(cell: RichCell, column: Pick<Column, 'format'>): Html {
  const text = cellText(cell, column);
  const toned = cell.tone ? html`<span class="status ${cell.tone}">${text}</span>` : text;
  const tags = cell.tags?.map((tag) => html` <span class="tag">${tag}</span>`);
  return html`${cell.link ? html`<a href="#/${cell.link}">${toned}</a>` : toned}${tags}`;
}

function gaugeHtml(value: number, [low, high]: [number, number]): Html {
  const at = (fraction: number): string => (4 + fraction * (GAUGE_WIDTH - 8)).toFixed(1);
  return html`<svg aria-hidden="true" width="${GAUGE_WIDTH}" height="10"><path d="M4 5H${at(1)}"/><path class="range" d="M${at(low)} 5H${at(high)}"/><circle cx="${at(value)}" cy="5" r="3.5"/></svg>`;
}
