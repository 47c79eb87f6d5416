import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratch } from '../../testing/index.js';
import { datasetConflicts, datasetStats, normalSha1 } from '../index.js';
import { bigVul, csv, file, fn, jsonl, primeVul, readCsv } from '../testing/tables.js';

const url = (path: string) => `int f() { get("http://${path}"); }`;
const files = () => [
  file(
    'b.csv',
    csv([
      bigVul(1, 1),
      bigVul(2, 0, { func_before: `// a copy\n${fn(1).replaceAll('\t', '  ')}` }),
      bigVul(3, 1, { project: ' Tool ' }),
      bigVul(4, 1, { func_before: fn(3), 'CWE ID': '' }),
      bigVul(5, 1, { func_before: url('one') }),
      bigVul(6, 0, { func_before: url('two') }),
      bigVul(7, 1, { func_before: '' }),
      bigVul(8, 0, { func_before: '' }),
    ]),
  ),
  file('p.jsonl', jsonl([primeVul(3, 0, { project: '=cmd()', cwe: ['CWE-119', 'CWE-20'] }), primeVul(9, 1)])),
];

it('counts rows, exact bodies and normalized conflicts', async () => {
  expect(await datasetStats({ files: files() })).toMatchObject({
    rows: 10,
    vulnerable: 6,
    distinct: 7,
    distinct_vulnerable: 5,
    empty: 2,
    vulnerable_bodies: 4,
    conflicts: 2,
    conflicts_within: 1,
    conflicts_across: 1,
    datasets: [
      { dataset: 'bigvul', rows: 8, conflicts: 1 },
      { dataset: 'primevul', rows: 2, conflicts: 0 },
    ],
  });
});

it('gives Table 5', async () => {
  expect(await datasetStats({ files: files(), top: 1 })).toMatchObject({
    projects: { names: 3, names_ignoring_case: 2, top: [{ name: 'tool', count: 8, fraction: 0.8 }] },
    cwes: {
      categories: 2,
      annotated: 8,
      unannotated: 2,
      multiple: 1,
      associations: 9,
      top: [{ name: 'CWE-119', count: 8 }],
    },
    vulnerable_cwes: { categories: 1, top: [{ count: 4, fraction: 4 / 6 }] },
  });
});

it('gives Table 4, with unsupported decisions among the undecided', async () => {
  const outcomes =
    'dataset,id,outcome\nBigVul,1,Label correction\nBigVul,3,confirmed\nBigVul,4,confirmed\nBigVul,5,confirmed\nPrimeVul,9,Not successfully measured\nBigVul,99,confirmed\n';
  const stats = await datasetStats({
    files: files(),
    outcomes: [file('o.csv', outcomes)],
    reviews: [file('v.csv', 'id,verdict\n5,Contradicted\n3,Supported\n')],
  });
  expect(
    stats.outcomes?.map(({ outcome, datasets, distinct }) => [
      outcome,
      ...datasets.map(({ count }) => count),
      distinct,
    ]),
  ).toEqual([
    ['confirmed', 2, 0, 1],
    ['label_correction', 1, 0, 1],
    ['undecided', 1, 0, 1],
    ['not_measured', 0, 1, 1],
    ['not_audited', 1, 0, 1],
    ['total', 5, 1, 5],
  ]);
  expect(stats.outcomes?.[0]?.datasets[0]?.fraction).toBe(0.4);
  expect(stats.unmatched_outcomes).toBe(1);
});

it('lists each conflict, in a sheet without formulas', async () => {
  const out = join(scratch(), 'conflicts.csv');
  expect((await datasetConflicts({ files: files(), out })).bodies).toEqual([
    {
      norm_sha1: normalSha1(fn(1)),
      within: true,
      across: false,
      vulnerable: ['bigvul:1'],
      non_vulnerable: ['bigvul:2'],
    },
    {
      norm_sha1: normalSha1(fn(3)),
      within: false,
      across: true,
      vulnerable: ['bigvul:3', 'bigvul:4'],
      non_vulnerable: ['primevul:3'],
    },
  ]);
  expect(readCsv(out).map(({ project }) => project)).toEqual(['tool', 'tool', 'Tool', 'tool', "'=cmd()"]);
});

it('reports a commit or a body in both train and test as leakage', async () => {
  const train = file('primevul_train.jsonl', jsonl([primeVul(1, 1), primeVul(2, 0), primeVul(3, 0)]));
  const test = file(
    'primevul_test.jsonl',
    jsonl([
      primeVul(4, 0, { commit_id: 'c0ffee1?w=1' }),
      primeVul(5, 0, { func: fn(2) }),
      primeVul(6, 0, { func: ` ${fn(3)}` }),
    ]),
  );
  expect((await datasetStats({ files: [test, train] })).leakage).toEqual([
    {
      splits: ['train', 'test'],
      exact_bodies: 1,
      normalized_bodies: 2,
      commits: 1,
      rows_with_seen_body: 2,
      rows: 3,
      examples: { bodies: ['primevul:5', 'primevul:6'], commits: ['c0ffee1'] },
    },
  ]);
});
