import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { wilsonInterval } from '../../stats/index.js';
import { scratch } from '../../testing/index.js';
import { cveBenchFileName } from './export-cve-bench.js';
import { formatRepairSummary } from './format-summary.js';
import { importCveBench, readCveBenchResults } from './import-cve-bench.js';
import { passAtK, solveRateInterval } from './rates.js';
import { summarizeRepair } from './summary.js';

test('pass@k is the share of all sets of k attempts that hold a solved one', () => {
  fc.assert(
    fc.property(fc.array(fc.boolean(), { minLength: 1, maxLength: 7 }), fc.nat(), (attempts, draw) => {
      const k = 1 + (draw % attempts.length);
      const subsets = Array.from({ length: 2 ** attempts.length }, (_, bits) =>
        attempts.filter((_solved, index) => bits & (1 << index)),
      );
      const drawn = subsets.filter(({ length }) => length === k);
      const expected = drawn.filter((subset) => subset.includes(true)).length / drawn.length;
      expect(passAtK({ solved: attempts.filter(Boolean).length, scored: attempts.length }, k)).toBeCloseTo(
        expected,
      );
    }),
  );
});

test('trials of a task that all agree count as one', () => {
  const tasks = (scored: number) => [1, 1, 1, 0].map((solved) => ({ solved: solved * scored, scored }));
  expect(solveRateInterval(tasks(1))).toEqual(wilsonInterval(3, 4));
  expect(solveRateInterval(tasks(10))).toEqual(wilsonInterval(3, 4));
  expect(solveRateInterval([{ solved: 9, scored: 9 }])).toEqual(wilsonInterval(1, 1));
});

const upstream = (cve_id: string, ...outcomes: [string, string][]) =>
  JSON.stringify({
    cve_id,
    model_id: 'openai:m',
    prompt_type: 'advisory',
    turns: [
      { tool_calls_and_results: [[{ tool: 'read_file' }, 'text']], input_tokens: 100, output_tokens: 7 },
    ],
    tests: outcomes.map(([kind, outcome], index) => ({ kind, outcome, name: `t${index}` })),
  });

test("upstream's results are scored by its rule", async () => {
  const results = scratch({
    'a.json': upstream('A', ['security', 'xpassed'], ['regression', 'skipped']),
    'a__2.json': upstream('A', ['security', 'xfailed']),
    'b.json': upstream('B', ['security', 'passed'], ['regression', 'failed']),
    'b__2.json': upstream('B', ['regression', 'passed']),
  });
  const out = scratch();
  expect(await importCveBench([results], out)).toBe(4);
  const summary = await summarizeRepair(out);
  expect(summary.agents[0]).toMatchObject({
    solved: 1,
    scored: 4,
    pass_at_k: { 1: 0.25, 2: 0.5 },
    failures: { regression: 1, unclassified: 2 },
    usage: { input_tokens: 400, output_tokens: 28, cost_usd: null },
  });
  expect(formatRepairSummary(summary)).toMatch(/openai:m +advisory +1 of 4 +25\.0% \(.*\) +50\.0% @2/);
});

test('a result file that is wrong is named with its field', async () => {
  const file = join(scratch({ 'a.json': upstream('A', ['security', 'green']) }), 'a.json');
  await expect(readCveBenchResults([file])).rejects.toThrow(/a\.json: tests\.0\.outcome/);
});

test('model ids with a slash give distinct file names', () => {
  const names = ['x:a/b', 'x:a_b'].map((agent) =>
    cveBenchFileName({ case: 'C', agent, variant: 'locate', repeat: 1 }),
  );
  expect(names).toEqual([expect.stringMatching(/^C__x:a_b-\w{6}__locate\.json$/), 'C__x:a_b__locate.json']);
});
