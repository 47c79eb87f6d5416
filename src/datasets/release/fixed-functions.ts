import { sha256 } from '../../host/index.js';
import type { Corpus } from '../corpus/corpus.js';
import type { Row, RowIndex } from '../corpus/index-rows.js';
import { normalSha1 } from '../corpus/normalize-body.js';
import { scanFunctions } from '../corpus/scan-functions.js';
import type { Correction } from './plan-correction.js';

export interface FixedFunction {
  body: string;
  sha256: string;
  normalSha1: string;
  /** The row of the merged dataset that has this very body, if there is one. */
  existing?: Row;
}

/** The fixed side (BigVul's `func_after`) of each confirmed function, unless some row calls it vulnerable. */
export async function readFixedFunctions(
  corpus: Corpus,
  index: RowIndex,
  { fateOf, mergedAs }: Correction,
): Promise<Map<Row, FixedFunction>> {
  const claimed = new Set(
    index.rows
      .filter((row) => fateOf(row).label === 1 || fateOf(row).unresolved)
      .map((row) => row.normalSha1),
  );
  const fixed = new Map<Row, FixedFunction>();
  const byBody = new Map<string, FixedFunction>();
  const files = corpus.files.filter(({ columns }) => columns.fixed_body !== undefined);
  await scanFunctions(
    { ...corpus, files },
    index,
    ['fixed_body'],
    (own, _body, { fixed_body: body = '' }) => {
      const row = mergedAs(own);
      if (!row || fateOf(row).source !== 'dynamic_confirmed' || fixed.has(row)) return;
      const [exact, normal] = [sha256(body), normalSha1(body)];
      if (normal === undefined || claimed.has(normal)) return;
      const counterpart = byBody.get(exact) ?? { body, sha256: exact, normalSha1: normal };
      byBody.set(exact, counterpart);
      fixed.set(row, counterpart);
    },
  );
  for (const row of index.rows) {
    const counterpart = byBody.get(row.sha256);
    if (counterpart) counterpart.existing ??= mergedAs(row);
  }
  return fixed;
}
