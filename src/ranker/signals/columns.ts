/** Signals by name, as `group.signal`, each with a value for every file of a list. */
export type Columns = Record<string, ArrayLike<number>>;

function largest(values: ArrayLike<number>): number {
  let most = Number.NEGATIVE_INFINITY;
  for (let index = 0; index < values.length; index++) most = Math.max(most, values[index] as number);
  return most;
}

/** All zero unless `whole` is positive. */
function dividedBy(values: ArrayLike<number>, whole: number): Float64Array {
  const parts = new Float64Array(values.length);
  if (whole > 0)
    for (let index = 0; index < values.length; index++) parts[index] = (values[index] as number) / whole;
  return parts;
}

export function ofLargest(values: ArrayLike<number>): Float64Array {
  return dividedBy(values, largest(values));
}

export function ofTotal(values: ArrayLike<number>): Float64Array {
  let total = 0;
  for (let index = 0; index < values.length; index++) total += values[index] as number;
  return dividedBy(values, total);
}

/** The indexes of the `count` largest values, the largest first; of equals, the earlier. */
export function topIndexes(values: ArrayLike<number>, count: number): number[] {
  const cutoff = new Float64Array(values).sort()[Math.max(0, values.length - count)] as number;
  const indexes: number[] = [];
  for (let index = 0; index < values.length; index++)
    if ((values[index] as number) >= cutoff) indexes.push(index);
  return indexes.sort((a, b) => (values[b] as number) - (values[a] as number)).slice(0, count);
}

/** 1 for the largest value. Equal values share the worse rank. */
export function ranks(values: ArrayLike<number>): Float64Array {
  const result = new Float64Array(values.length);
  const order = topIndexes(values, values.length);
  for (let place = order.length - 1; place >= 0; place--) {
    const index = order[place] as number;
    const next = order[place + 1];
    result[index] =
      next !== undefined && values[next] === values[index] ? (result[next] as number) : place + 1;
  }
  return result;
}

export function softmax(scores: ArrayLike<number>): Float64Array {
  const most = largest(scores);
  return ofTotal(new Float64Array(scores).map((score) => Math.exp(score - most)));
}

export function pick(values: ArrayLike<number>, indexes: readonly number[]): number[] {
  return indexes.map((index) => values[index] as number);
}

export function pickRows(columns: Columns, indexes: readonly number[]): Columns {
  return Object.fromEntries(Object.entries(columns).map(([name, values]) => [name, pick(values, indexes)]));
}

/** Turns a record for each file into a column for each signal. */
export function toColumns(rows: readonly Record<string, number | boolean>[]): Columns {
  return Object.fromEntries(
    Object.keys(rows[0] ?? {}).map((name) => [name, rows.map((row) => Number(row[name]))]),
  );
}
