// Sorts, filters and pages each table. Only the rows in view are in the document, however many there are.

import type { TableData } from './table-data.js';

/** A table this short is read at a glance, unless it is the leaderboard. */
const ROWS_WITHOUT_FILTER = 12;

interface View {
  words: string;
  /** By column. */
  choices: Map<number, string>;
  sort?: { column: number; descending: boolean };
  page: number;
}

/** By address and table, so that they outlast an update and a visit to a trial. */
const views = new Map<string, View>();
const collator = new Intl.Collator('en', { numeric: true });

function element<Name extends keyof HTMLElementTagNameMap>(
  name: Name,
  properties: Partial<HTMLElementTagNameMap[Name]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Name] {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

function visibleRows({ cells, rows }: TableData, { words, choices, sort }: View): number[][] {
  const keyOf = (row: number[], column: number): string | number | null =>
    cells[row[column] ?? -1]?.[1] ?? null;
  let kept = rows;
  for (const [column, choice] of choices) kept = kept.filter((row) => keyOf(row, column) === choice);
  for (const word of words.toLowerCase().split(/\s+/).filter(Boolean)) {
    const hits = cells.map(
      ([, key, also = '']) => typeof key === 'string' && `${key} ${also}`.toLowerCase().includes(word),
    );
    kept = kept.filter((row) => row.some((cell) => hits[cell]));
  }
  if (!sort) return kept;
  return kept.toSorted((first, second) => {
    const [a, b] = [keyOf(first, sort.column), keyOf(second, sort.column)];
    // Empty cells go last in either direction.
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    const order = typeof a === 'number' ? a - Number(b) : a === b ? 0 : collator.compare(a, String(b));
    return sort.descending ? -order : order;
  });
}

function viewOf(id: string, data: TableData, titles: string[]): View {
  const query = new URLSearchParams(location.hash.split('?')[1]);
  const choices = data.facets.flatMap((column): [number, string][] => {
    const choice = query.get(titles[column] ?? '');
    return choice === null ? [] : [[column, choice]];
  });
  const name = `${location.hash} ${id}`;
  const view = views.get(name) ?? { words: '', choices: new Map(choices), page: 0 };
  views.set(name, view);
  return view;
}

function facetSelect(data: TableData, view: View, column: number, id: string): HTMLSelectElement {
  const chosen = view.choices.get(column);
  const values = new Set([...data.rows.map((row) => data.cells[row[column] ?? -1]?.[1]), chosen]);
  const select = element('select', { id }, new Option('all', ''));
  for (const value of [...values].filter((one) => typeof one === 'string').sort(collator.compare))
    select.add(new Option(value, value, false, value === chosen));
  select.addEventListener('input', () =>
    select.value ? view.choices.set(column, select.value) : view.choices.delete(column),
  );
  return select;
}

function enhance(root: HTMLElement): void {
  const data = JSON.parse(root.querySelector('script')?.textContent ?? '') as TableData;
  const headers = [...root.querySelectorAll('th')];
  const titles = headers.map(({ textContent }) => textContent ?? '');
  const view = viewOf(root.id, data, titles);
  const count = element('span', { role: 'status' });
  const [back, forward] = (['Previous', 'Next'] as const).map((text, index) =>
    element('button', { id: `${root.id}-${text}`, onclick: () => draw(view.page + (index ? 1 : -1)) }, text),
  ) as [HTMLButtonElement, HTMLButtonElement];
  const pager = element('div', { className: 'pager' }, count, back, forward);

  function draw(page: number): void {
    const rows = visibleRows(data, view);
    const last = Math.max(0, Math.ceil(rows.length / data.pageRows) - 1);
    view.page = Math.max(0, Math.min(page, last));
    const start = view.page * data.pageRows;
    const shown = rows.slice(start, start + data.pageRows);
    (root.querySelector('tbody') as HTMLElement).innerHTML = shown
      .map((row) => `<tr>${row.map((cell) => data.cells[cell]?.[0]).join('')}</tr>`)
      .join('');
    const [from, to, all] = [start + 1, start + shown.length, rows.length].map((n) => n.toLocaleString('en'));
    count.textContent = rows.length > 0 ? `${from}–${to} of ${all}` : 'No row matches';
    pager.hidden = last === 0 && rows.length === data.rows.length;
    back.hidden = forward.hidden = last === 0;
    back.ariaDisabled = String(view.page === 0);
    forward.ariaDisabled = String(view.page === last);
    for (const [column, header] of headers.entries())
      header.ariaSort =
        view.sort?.column !== column ? null : view.sort.descending ? 'descending' : 'ascending';
  }

  for (const [column, header] of headers.entries()) {
    const onclick = (): void => {
      const again = view.sort?.column === column;
      view.sort = {
        column,
        descending: again ? !view.sort?.descending : header.matches('.number') && column > 0,
      };
      draw(0);
    };
    // An agent's name breaks best after its provider.
    const title = titles[column] ?? '';
    const parts = /:\S/.test(title)
      ? title.split(/(?<=:)/).map((part) => element('span', {}, part))
      : [title];
    header.replaceChildren(element('button', { id: `${root.id}-sort-${column}`, onclick }, ...parts));
  }
  if (data.rows.length > ROWS_WITHOUT_FILTER || root.id === 'table-leaderboard' || view.choices.size > 0) {
    const search = element('input', {
      id: `${root.id}-filter`,
      type: 'search',
      placeholder: 'Filter',
      ariaLabel: `Filter ${root.dataset.title}`,
      value: view.words,
    });
    const facets = data.facets.map((column) =>
      element(
        'label',
        {},
        `${titles[column]} `,
        facetSelect(data, view, column, `${root.id}-choose-${column}`),
      ),
    );
    const oninput = (): void => {
      view.words = search.value;
      draw(0);
    };
    root.prepend(element('div', { className: 'controls', oninput }, search, ...facets));
  }
  root.append(pager);
  draw(view.page);
}

document.addEventListener('page', () => {
  for (const table of document.querySelectorAll<HTMLElement>('main .table')) enhance(table);
});
