import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { errorCode, InputError } from '../../errors/index.js';
import { parseJson } from '../../host/index.js';
import type { Label, Split } from '../corpus/cell-values.js';
import { type Row, type RowIndex, rowKey } from '../corpus/index-rows.js';
import { matchToRows } from '../outcomes/match-outcomes.js';
import { BROKEN_PAIR, LEDGER_FILE, type LedgerRow, ledgerRowSchema } from '../release/release-format.js';

export type Training = 'O' | 'C';
export type TestLabels = Training | 'E';

/** A function with its label in each view of the data; null where it is not part of that view. */
export interface Item {
  dataset: string;
  id: string;
  row: Row;
  split: Split;
  labels: Record<TestLabels, Label | null>;
}

/** One split serves the original and the corrected labels, so no model is tested on what it was trained on. */
export interface Study {
  items: Item[];
  pairs: { vulnerable: Item; fixed: Item }[];
  trainings: Training[];
  splits: 'original' | 'release';
}

type Correction = Pick<LedgerRow, 'sha256' | 'released' | 'corrected' | 'change' | 'split'> & {
  merged: boolean;
};

export async function buildStudy(
  { rows, pairs }: RowIndex,
  { corrected, splits: chosen }: { corrected?: string; splits?: Study['splits'] },
): Promise<Study> {
  matchToRows(rows, [], 'rows');
  const corrections = corrected === undefined ? undefined : await readLedger(corrected);
  const pooled = rows.some(({ dataset }) => dataset !== rows[0]?.dataset);
  const unsplit = rows.find(({ split }) => split === undefined);
  const splits = chosen ?? (corrections && (unsplit || pooled) ? 'release' : 'original');
  if (splits === 'original' && unsplit) {
    throw new InputError(
      `${unsplit.file.table.path} does not say which split it is. Put train, valid or test in its name or in a "split" column, or take a release's splits with --corrected.`,
    );
  }
  if (splits === 'release' && !corrections) throw new InputError('--splits release needs --corrected.');

  const items = new Map<string, Item>();
  for (const row of rows) {
    const correction = corrections?.get(rowKey(row));
    if (corrections && (correction?.sha256 !== row.sha256 || correction.released !== row.label)) {
      throw new InputError(
        `The release in ${corrected} was not made from ${row.file.table.path}: it ${correction ? 'has another body or label for' : 'lacks'} ${rowKey(row)}. Give the original files, as \`dataset correct\` got them.`,
      );
    }
    // Several datasets together are the merged benchmark, which has each body once.
    const C = correction && (!pooled || correction.merged) ? correction.corrected : null;
    const labels = { O: row.label, C, E: row.label === 1 && C === 0 ? null : C };
    const split = (splits === 'release' ? correction?.split : row.split) as Split;
    if (!items.has(rowKey(row)))
      items.set(rowKey(row), { dataset: row.dataset, id: row.id, row, split, labels });
  }
  const itemOf = (row: Row): Item => items.get(rowKey(row)) as Item;
  return {
    items: [...items.values()],
    pairs: pairs.map(({ vulnerable, fixed }) => ({ vulnerable: itemOf(vulnerable), fixed: itemOf(fixed) })),
    trainings: corrections ? ['O', 'C'] : ['O'],
    splits,
  };
}

export function itemsIn({ items }: Study, labels: TestLabels, split: Split): Item[] {
  return items.filter((item) => item.split === split && item.labels[labels] !== null);
}

/** The test pairs that are still a vulnerable and a non-vulnerable function under these labels. */
export function testPairs({ pairs }: Study, labels: TestLabels): Study['pairs'] {
  return pairs.filter(
    ({ vulnerable, fixed }) =>
      vulnerable.split === 'test' &&
      fixed.split === 'test' &&
      vulnerable.labels[labels] === 1 &&
      fixed.labels[labels] === 0,
  );
}

async function readLedger(dir: string): Promise<Map<string, Correction>> {
  const path = join(dir, LEDGER_FILE);
  const corrections = new Map<string, Correction>();
  let number = 0;
  try {
    for await (const line of createInterface({ input: createReadStream(path), crlfDelay: Infinity })) {
      number++;
      if (line.trim() === '') continue;
      const row = parseJson(ledgerRowSchema, line, `${path}, line ${number}`);
      const { sha256, released, corrected, change, split } = row;
      const known = corrections.get(rowKey(row));
      if (known && known.change !== BROKEN_PAIR) continue;
      const merged = row.merged_as === rowKey(row);
      corrections.set(rowKey(row), { sha256, released, corrected, change, split, merged });
    }
  } catch (cause) {
    if (errorCode(cause) !== 'ENOENT' && errorCode(cause) !== 'ENOTDIR') throw cause;
    throw new InputError(
      `${dir} has no ${LEDGER_FILE}. --corrected takes the folder that \`dataset correct\` wrote.`,
      { cause },
    );
  }
  return corrections;
}
