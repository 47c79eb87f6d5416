import pLimit from 'p-limit';
import type { Case } from '../../cases/index.js';
import { InputError } from '../../errors/index.js';
import type { SourceFlags } from '../options/source.js';
import type { JsonFlag } from '../output.js';
import { progressBar, startProgress } from '../progress.js';

export interface CaseFlags extends SourceFlags, JsonFlag {
  cases?: string;
  zips?: string;
}

export function caseFile({ cases }: Pick<CaseFlags, 'cases'>): string {
  if (cases === undefined) throw new InputError('No cases were named. Give --cases FILE.');
  return cases;
}

export async function eachCase<Result>(
  cases: Case[],
  atOnce: number,
  work: (item: Case) => Promise<Result>,
): Promise<Result[]> {
  const progress = startProgress();
  let done = 0;
  return pLimit(atOnce)
    .map(cases, (item) =>
      work(item).finally(() => progress.show(`${progressBar(++done, cases.length)} cases`)),
    )
    .finally(progress.done);
}
