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

/** What a table's view is called in the address, which alone keeps it: for links, updates and Back. */
interface Parameters {
  /** By column. */
  choices: Map<number, string>;
  words: string;
  sort: string;
  page: string;
}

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

/** A choice goes by its column's title, unless an earlier table of the page has `taken` that. */
function parametersOf(id: string, data: TableData, titles: string[], taken: Set<string>): Parameters {
  const own = (name: string): string => `${id.slice('table-'.length)}.${name}`;
  const choices = new Map<number, string>();
  for (const column of data.facets) {
    const title = titles[column] ?? '';
    choices.set(column, taken.has(title) ? own(title) : title);
    taken.add(title);
  }
  return { choices, words: own('filter'), sort: own('sort'), page: own('page') };
}

const currentQuery = (): URLSearchParams => new URLSearchParams(location.hash.replace(/^[^?]*/, ''));

function readView(parameters: Parameters, titles: string[]): View {
  const query = currentQuery();
  const choices = new Map<number, string>();
  for (const [column, name] of parameters.choices) {
    const choice = query.get(name);
    if (choice) choices.set(column, choice);
  }
  const [, direction, title] = /^(up|down)-(.*)$/s.exec(query.get(parameters.sort) ?? '') ?? [];
  const column = title === undefined ? -1 : titles.indexOf(title);
  return {
    choices,
    words: query.get(parameters.words) ?? '',
    sort: column < 0 ? undefined : { column, descending: direction === 'down' },
    page: (Number.parseInt(query.get(parameters.page) ?? '', 10) || 1) - 1,
  };
}

function writeView({ choices, words, sort, page }: View, parameters: Parameters, titles: string[]): void {
  const query = currentQuery();
  const put = (name: string, value?: string): void => (value ? query.set(name, value) : query.delete(name));
  for (const [column, name] of parameters.choices) put(name, choices.get(column));
  put(parameters.words, words);
  put(parameters.sort, sort && `${sort.descending ? 'down' : 'up'}-${titles[sort.column]}`);
  put(parameters.page, page > 0 ? String(page + 1) : undefined);
  const route = document.querySelector('main')?.dataset.route;
  history.replaceState(history.state, '', `#/${route}${query.size > 0 ? `?${query}` : ''}`);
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

function enhance(root: HTMLElement, taken: Set<string>): void {
  const data = JSON.parse(root.querySelector('script')?.textContent ?? '') as TableData;
  const headers = [...root.querySelectorAll('th')];
  const titles = headers.map(({ textContent }) => textContent ?? '');
  const parameters = parametersOf(root.id, data, titles, taken);
  const view = readView(parameters, titles);
  const count = element('span', { role: 'status' });
  const [back, forward] = (['Previous', 'Next'] as const).map((text, index) =>
    element(
      'button',
      { id: `${root.id}-${text}`, onclick: () => change(view.page + (index ? 1 : -1)) },
      text,
    ),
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

  function change(page: number): void {
    draw(page);
    writeView(view, parameters, titles);
  }

  for (const [column, header] of headers.entries()) {
    const onclick = (): void => {
      const again = view.sort?.column === column;
      view.sort = {
        column,
        descending: again ? !view.sort?.descending : header.matches('.number') && column > 0,
      };
      change(0);
    };
    // An agent's name breaks best after its provider.
    const title = titles[column] ?? '';
    const parts = /:\S/.test(title)
      ? title.split(/(?<=:)/).map((part) => element('span', {}, part))
      : [title];
    header.replaceChildren(element('button', { id: `${root.id}-sort-${column}`, onclick }, ...parts));
  }
  const isFiltered = view.choices.size > 0 || view.words !== '';
  if (data.rows.length > ROWS_WITHOUT_FILTER || root.id === 'table-leaderboard' || isFiltered) {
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
      change(0);
    };
    root.prepend(element('div', { className: 'controls', oninput }, search, ...facets));
  }
  root.append(pager);
  draw(view.page);
}

document.addEventListener('page', () => {
  const taken = new Set<string>();
  for (const table of document.querySelectorAll<HTMLElement>('main .table')) enhance(table, taken);
});
