import type { RunSource } from '../document/index.js';
import type { TrialKey } from '../runs/index.js';
import { isClosedBook } from './ask-closed-book.js';

/** A run as it would be had no model been asked without the code. */
export function withoutClosedBook<Result>({ folder, run }: RunSource<Result>): RunSource<Result> {
  const hadCode = (key: TrialKey): boolean => !isClosedBook(key);
  return {
    folder,
    run: {
      manifest: { ...run.manifest, planned: run.manifest.planned.filter(hadCode) },
      trials: run.trials.filter(({ key }) => hadCode(key)),
      pending: run.pending.filter(hadCode),
      damaged: run.damaged.filter(hadCode),
    },
  };
}
