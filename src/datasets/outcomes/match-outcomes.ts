import { InputError } from '../../errors/index.js';
import { type Row, rowKey } from '../corpus/index-rows.js';
import { type InstanceId, type InstanceOutcome, isUnsupported } from './outcome.js';
import { finder } from './read-outcomes.js';

export interface Matched<Item> {
  byRow: Map<Row, Item>;
  /** Items about rows that were not given, as when one split of an audited dataset is read. */
  unmatched: number;
}

/**
 * Joins outcomes or published changes to the rows that they are about. The rows' ids must be unambiguous.
 * `choose` settles two items about one row.
 */
export function matchToRows<Item extends InstanceId>(
  rows: readonly Row[],
  items: readonly Item[],
  what: string,
  choose: (row: Row, earlier: Item, later: Item) => Item = (_row, earlier) => earlier,
): Matched<Item> {
  const find = finder(rows);
  const byRow = new Map<Row, Item>();
  let unmatched = 0;
  for (const item of items) {
    const row = find(item);
    const earlier = row && byRow.get(row);
    if (row) byRow.set(row, earlier ? choose(row, earlier, item) : item);
    else unmatched++;
  }
  if (items[0] && rows[0] && byRow.size === 0) {
    throw new InputError(
      `None of the ${what} is about these rows: one has the id ${rowKey(items[0])}, and a row ${rowKey(rows[0])}. To name a file's dataset, give it as NAME=FILE.`,
    );
  }
  for (const row of rows) {
    const first = find(row) as Row;
    if (first !== row) {
      assertSameFunction(first, row);
      const item = byRow.get(first);
      if (item) byRow.set(row, item);
    }
  }
  return { byRow, unmatched };
}

export function matchOutcomes(
  rows: readonly Row[],
  instances: readonly InstanceOutcome[],
): Matched<InstanceOutcome> {
  const matched = matchToRows(rows, instances, 'outcomes', oneOutcome);
  for (const row of matched.byRow.keys()) {
    if (row.label === 0) {
      throw new InputError(
        `${rowKey(row)} has an audit outcome, but ${row.file.table.path} labels it 0. The outcomes belong to another release of this dataset, or the file has been corrected already.`,
      );
    }
  }
  return matched;
}

/** One table may name a row's dataset and another not. What either holds against the row stands. */
function oneOutcome(row: Row, earlier: InstanceOutcome, later: InstanceOutcome): InstanceOutcome {
  if (earlier.outcome !== later.outcome) {
    throw new InputError(
      `${rowKey(row)} has two outcomes, ${earlier.outcome} and ${later.outcome}. Keep one of the two.`,
    );
  }
  return isUnsupported(later) || (later.sourceDiscrepancy && !isUnsupported(earlier)) ? later : earlier;
}

function assertSameFunction(first: Row, second: Row): void {
  if (first.sha256 === second.sha256 && first.label === second.label) return;
  const places = [first, second].map(({ file, position }) => `row ${position + 1} of ${file.table.path}`);
  throw new InputError(
    `The id ${rowKey(first)} names two different rows: ${places.join(' and ')}. If the files are different datasets, give them as NAME=FILE; else choose the ids with --column id=NAME.`,
  );
}
