/** A map from hashes to numbers other than 0, in two typed arrays, so that it can be sent to a worker. */
export interface HashTable {
  keys: Int32Array;
  values: Int32Array;
}

function slotOf({ keys, values }: HashTable, key: number): number {
  const mask = keys.length - 1;
  let slot = (Math.imul(key, 0x9e3779b1) >>> 9) & mask;
  while (values[slot] !== 0 && keys[slot] !== key) slot = (slot + 1) & mask;
  return slot;
}

function emptyTable(entries: number): HashTable {
  const size = 2 ** Math.ceil(Math.log2(4 * entries + 4));
  return { keys: new Int32Array(size), values: new Int32Array(size) };
}

export function hashTable(entries: ReadonlyMap<number, number>): HashTable {
  const table = emptyTable(entries.size);
  for (const [key, value] of entries) {
    const slot = slotOf(table, key);
    table.keys[slot] = key;
    table.values[slot] = value;
  }
  return table;
}

/** 0 for a key that the table lacks. */
export function lookUp(table: HashTable, key: number): number {
  return table.values[slotOf(table, key)] as number;
}

/** Counts the first `capacity` distinct hashes of a file. It is reused, since allocation would dominate. */
export class HashCounts {
  private readonly table: HashTable;
  private readonly slots: Int32Array;
  private size = 0;

  constructor(capacity: number) {
    this.table = emptyTable(capacity);
    this.slots = new Int32Array(capacity);
  }

  add(key: number): void {
    const { keys, values } = this.table;
    const slot = slotOf(this.table, key);
    if (values[slot] === 0) {
      if (this.size === this.slots.length) return;
      keys[slot] = key;
      this.slots[this.size++] = slot;
    }
    values[slot] = (values[slot] as number) + 1;
  }

  /** Empties the counter. Each hash comes with its count, up to `countLimit`, in its low bits. */
  take(countLimit: number): Int32Array {
    const { keys, values } = this.table;
    const taken = new Int32Array(this.size);
    for (let index = 0; index < this.size; index++) {
      const slot = this.slots[index] as number;
      taken[index] = (keys[slot] as number) | Math.min(values[slot] as number, countLimit);
      values[slot] = 0;
    }
    this.size = 0;
    return taken;
  }
}
