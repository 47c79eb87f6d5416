import { expect, test } from 'vitest';
import { packagePath } from '../host/index.js';
import { summarizeLocate } from '../locate/index.js';
import { summarizeRepair } from '../repair/index.js';

test('stored closed-book trials open in both tracks', async () => {
  expect(await summarizeLocate(packagePath('fixtures/stored/closed-book/locate'))).toMatchObject({
    damaged: [],
    closed_book: { mean_file_f1: 0 },
    unseen: { mean_file_f1: 1, n_cases: 1 },
  });
  expect(await summarizeRepair(packagePath('fixtures/stored/closed-book/repair'))).toMatchObject({
    damaged: [],
    unseen: { solve_rate: 1, n_cases: 1 },
    agents: [{ verbatim: { repeated: 1, compared: 1 } }],
  });
});
