import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { parse as parseYaml } from 'yaml';
import { PID_SPACE } from '../../host/index.js';
import { sum } from '../../stats/index.js';
import { scratch } from '../../testing/index.js';
import {
  type CorrectOptions,
  correctDatasets,
  datasetStats,
  ledgerRowSchema,
  normalSha1,
  releaseSchema,
} from '../index.js';
import {
  bigVul,
  csv,
  diverseVul,
  file,
  fn,
  jsonl,
  parquet,
  primeVul,
  query,
  readCsv,
  readJsonl,
} from '../testing/tables.js';

const SPLITS = ['train', 'valid', 'test'];

async function correct(options: Omit<CorrectOptions, 'out'>, out = join(scratch(), "it's [a] release")) {
  const release = await correctDatasets({ ...options, out });
  const ledger = readJsonl(join(out, 'rows.jsonl')).map((line) => ledgerRowSchema.parse(line));
  return {
    out,
    release,
    ledger,
    changes: Object.fromEntries(ledger.map(({ dataset, id, change }) => [`${dataset}:${id}`, change])),
    merged: SPLITS.flatMap((split) =>
      readJsonl(join(out, `merged/${split}.jsonl`)).map((row) => ({ ...row, split })),
    ),
    text: (path: string) => readFileSync(join(out, path), 'utf8'),
  };
}

const outcomes = (...rows: [string, number, string, string?][]) => [
  file(
    'outcomes.jsonl',
    jsonl(
      rows.map(([dataset, id, outcome, body_match = null]) => ({
        format: 1,
        dataset,
        instance: String(id),
        outcome,
        body_match,
      })),
    ),
  ),
];
const copyOf = (id: number) => ({ func_before: `/* copy */ ${fn(id)}` });

function everyRule() {
  const rows = [
    ...[1, 2, 3, 4, 5, 6, 7, 8, 9].map((id) => bigVul(id, 1)),
    bigVul(10, 0),
    bigVul(11, 0, copyOf(1)),
    bigVul(12, 0, copyOf(2)),
    bigVul(13, 0, copyOf(3)),
    bigVul(14, 1, copyOf(9)),
    bigVul(15, 0, { func_before: fn(10) }),
    bigVul(16, 0, { func_before: '' }),
  ];
  return {
    files: [
      file('b.csv', csv(rows)),
      file('p.jsonl', jsonl([primeVul(1, 0), primeVul(10, 0), primeVul(20, 1)])),
    ],
    outcomes: outcomes(
      ['BigVul', 1, 'confirmed', 'cosmetic'],
      ['BigVul', 2, 'label_correction', 'identical'],
      ['BigVul', 3, 'undecided'],
      ['BigVul', 4, 'not_measured'],
      ['BigVul', 5, 'confirmed'],
      ['BigVul', 6, 'confirmed', 'truncated'],
      ['BigVul', 7, 'label_correction', 'different'],
      ['BigVul', 9, 'confirmed'],
      ['BigVul', 14, 'label_correction'],
      ['PrimeVul', 20, 'confirmed'],
    ),
    reviews: [file('verdicts.csv', 'dataset,id,verdict\nbigvul,5,insufficient\nbigvul,1,supported\n')],
  };
}

describe('section 3.3', () => {
  it('gives every row its fate', async () => {
    const { changes, merged, release, out } = await correct(everyRule());
    expect(changes).toEqual({
      'bigvul:1': 'unchanged',
      'bigvul:2': 'label_noise_corrected',
      'bigvul:3': 'removed_no_dynamic_verdict',
      'bigvul:4': 'removed_no_dynamic_verdict',
      'bigvul:5': 'removed_unsupported_by_review',
      'bigvul:6': 'removed_source_discrepancy',
      'bigvul:7': 'removed_source_discrepancy',
      'bigvul:8': 'removed_not_audited',
      'bigvul:9': 'unchanged',
      'bigvul:10': 'unchanged',
      'bigvul:11': 'removed_rejected_label',
      'bigvul:12': 'unchanged',
      'bigvul:13': 'removed_unresolved_conflict',
      'bigvul:14': 'removed_rejected_label',
      'bigvul:15': 'removed_duplicate',
      'bigvul:16': 'removed_empty_body',
      'primevul:1': 'removed_rejected_label',
      'primevul:10': 'unchanged',
      'primevul:20': 'unchanged',
    });
    expect(
      Object.fromEntries(merged.map(({ id, target, label_source }) => [id, `${target} ${label_source}`])),
    ).toEqual({
      'bigvul:1': '1 dynamic_confirmed',
      'bigvul:2': '0 dynamic_label_noise_corrected',
      'bigvul:9': '1 dynamic_confirmed',
      'bigvul:10': '0 original_non_vulnerable',
      'bigvul:12': '0 original_non_vulnerable',
      'primevul:20': '1 dynamic_confirmed',
    });
    expect([release.input_rows, sum(Object.values(release.changes))]).toEqual([19, 19]);
    expect(release.warnings).toEqual([expect.stringMatching(/^1 vulnerable rows have no outcome/)]);
    expect(readCsv(join(out, 'label_changes.csv')).at(-1)).toEqual({
      dataset: 'primevul',
      id: '1',
      released_target: '0',
      corrected_target: '',
      change: 'removed_rejected_label',
      evidence: 'dynamic_confirmed',
      outranked_by_id: 'bigvul:1',
      shared_norm_sha1: normalSha1(fn(1)),
    });
  });

  it('keeps unaudited rows and duplicates on request, but not their conflicts', async () => {
    const rows = [
      bigVul(1, 1),
      bigVul(2, 1),
      bigVul(3, 0, copyOf(2)),
      bigVul(4, 1),
      bigVul(5, 1, { func_before: fn(1) }),
    ];
    const options = { files: [file('b.csv', csv(rows))], outcomes: outcomes(['bigvul', 5, 'confirmed']) };
    const { changes, merged } = await correct({ ...options, keepUnaudited: true, keepDuplicates: true });
    expect(Object.values(changes)).toEqual([
      'kept_unaudited',
      'removed_unresolved_conflict',
      'removed_unresolved_conflict',
      'kept_unaudited',
      'unchanged',
    ]);
    expect(merged.map(({ id, label_source }) => `${id} ${label_source}`).sort()).toEqual([
      'bigvul:4 original_vulnerable',
      'bigvul:5 dynamic_confirmed',
    ]);
  });

  it('gives the same bytes again, with checksums and a card', async () => {
    const first = await correct(everyRule());
    const sums = first.text('SHA256SUMS');
    expect((await correct(everyRule())).text('SHA256SUMS')).toBe(sums);
    expect((await correct(everyRule(), first.out)).text('SHA256SUMS')).toBe(sums);
    expect(execFileSync('sha256sum', ['-c', 'SHA256SUMS'], { cwd: first.out, encoding: 'utf8' })).toContain(
      'merged/test.parquet: OK',
    );
    expect(releaseSchema.parse(JSON.parse(first.text('release.json')))).toEqual(first.release);
    const [, frontMatter, ...card] = first.text('README.md').split(/^---$/m);
    for (const { path } of parseYaml(frontMatter).configs[0].data_files)
      expect(existsSync(join(first.out, path))).toBe(true);
    expect(card.join()).toContain('| removed_rejected_label | 3 |');
    expect(card.join()).not.toContain('{{');
  });

  it('can be replayed from its own change list', async () => {
    const { files, ...evidence } = everyRule();
    const first = await correct({ files, ...evidence, keepUnaudited: true });
    const second = await correct({ files, changes: [join(first.out, 'label_changes.csv')] });
    expect(second.changes).toEqual(first.changes);
    expect(second.merged).toEqual(first.merged);
  });
});

describe("a dataset's own format keeps everything but the label", () => {
  const audit = (dataset: string) =>
    outcomes([dataset, 0, 'label_correction'], [dataset, 1, 'undecided'], [dataset, 2, 'confirmed']);
  const awkward = '\uFEFF=int f() {\r\n\t"é\\" \0 ,;\n} ';

  it('CSV', async () => {
    const rows = [bigVul(0, 1, { func_before: awkward }), bigVul(1, 1), bigVul(2, 1)];
    const { out, merged } = await correct({
      files: [file('b.csv.gz', gzipSync(csv(rows)))],
      outcomes: audit('bigvul'),
    });
    expect(gunzipSync(readFileSync(join(out, 'corrected/bigvul/b.csv.gz'))).toString()).toBe(
      csv([{ ...rows[0], vul: 0 }, rows[2]]),
    );
    expect(merged.find(({ id }) => id === 'bigvul:0').func).toBe(awkward);
  });

  const line = (n: number, target: number) =>
    `{"func": "f${n}(\\u00e9, \\"target\\": 1)", "target": ${target}, "cwe": [], "project": "p", "commit_id": "c", "hash": 281949768489412648962353822266799178366, "x": 1.10}`;

  it.each([
    ['JSON Lines', (lines: string[]) => `${lines.join('\n')}\n`],
    ['a JSON array', (lines: string[]) => `[\n${lines.join(',\n')}\n]\n`],
  ])('%s', async (_kind, format) => {
    const files = [file('d.json', format([line(0, 1), line(1, 1), line(2, 1)]))];
    const { text } = await correct({ files, outcomes: audit('diversevul') });
    expect(text('corrected/diversevul/d.json')).toBe(format([line(0, 0), line(2, 1)]));
  });

  it('Parquet', async () => {
    const rows = [0, 1, 2].map((id) => ({ id: `${id}`, func: id + awkward, target: true, cwe: ['CWE-1'] }));
    const { out, merged } = await correct(
      { files: [await parquet('mine.parquet', rows)], outcomes: audit('mine') },
      join(scratch(), 'out'),
    );
    expect(await query(`FROM '${out}/corrected/mine/mine.parquet'`)).toEqual([
      { ...rows[0], target: false },
      rows[2],
    ]);
    const inParquet = await query(`FROM '${out}/merged/*.parquet' ORDER BY idx`);
    expect(inParquet).toEqual(
      merged.sort((a, b) => a.idx - b.idx).map(({ split, ...row }) => ({ ...row, idx: String(row.idx) })),
    );
  });

  it('a paired file, which keeps only whole pairs', async () => {
    const rows = [0, 10, 1, 11, 2, 12].map((idx) => primeVul(idx, Number(idx < 10)));
    const files = [file('primevul_test_paired.jsonl', jsonl(rows)), file('primevul_test.jsonl', jsonl(rows))];
    const { text, release } = await correct({ files, outcomes: audit('primevul') });
    expect(text('corrected/primevul/primevul_test_paired.jsonl')).toBe(jsonl(rows.slice(4)));
    expect(release).toMatchObject({
      input_rows: 12,
      changes: { removed_broken_pair: 3 },
      merged: { rows: 5, pairs: 1 },
    });
  });
});

describe('published change lists', () => {
  const files = () => [
    file('b.csv', csv([bigVul(1, 1), bigVul(2, 1), bigVul(3, 0), bigVul(4, 1)])),
    file('primevul_test.jsonl', jsonl([primeVul(11, 1), primeVul(12, 1)])),
    file('d.json', jsonl([diverseVul(fn(20), 0), diverseVul(fn(21), 1)])),
  ];
  const bigVulList = (lines: string) =>
    file(
      'label_changes.csv',
      `sample_index,released_vul,corrected_vul,change,evidence,outranked_by_id,shared_norm_sha1\n${lines}`,
    );

  it('apply in all three layouts', async () => {
    const changes = [
      bigVulList(
        `1,1,0,label_noise_corrected,negative,,\n2,1,,removed_no_dynamic_verdict,,,\n3,0,1,cross_corpus_conflict_resolved,dynamic_confirmed,primevul:9,${normalSha1(fn(3))}\n`,
      ),
      file(
        'label_changes.csv',
        'release_file,key,released_target,corrected_target,change,evidence,outranked_by_id\nprimevul_test.jsonl,11,1,0,label_inherited_from_identical_body,,bigvul:1\n',
      ),
      file(
        'label_changes.csv',
        'line,released_target,corrected_target,change,evidence,outranked_by_id\n0,0,,removed_cross_corpus_conflict,,bigvul:4\n',
      ),
    ];
    const { ledger, merged, release } = await correct({ files: files(), changes });
    expect(ledger.map(({ corrected }) => corrected)).toEqual([0, null, 1, 1, 0, 1, null, 1]);
    const sourceOf = (wanted: string) => merged.find(({ id }) => id === wanted).label_source;
    expect(['bigvul:4', 'primevul:12'].map(sourceOf)).toEqual(['dynamic_confirmed', 'original_vulnerable']);
    expect(release.warnings).toEqual([]);
  });

  it('are read as R and spreadsheets write them', async () => {
    const list = bigVulList('1,1,NA,Removed_no_verdict,NA,NA,NA\n2,1,0,Label noise corrected,NA,NA,NA\n');
    const { changes, release } = await correct({ files: files().slice(0, 1), changes: [list] });
    expect(changes).toMatchObject({ 'bigvul:1': 'removed_no_verdict', 'bigvul:2': 'label_noise_corrected' });
    expect(release.warnings).toEqual([]);
  });

  it('confirm nothing by removing a duplicate', async () => {
    const list = bigVulList('2,1,,removed_duplicate,,,\n');
    const { merged } = await correct({ files: files().slice(0, 1), changes: [list] });
    expect(merged.find(({ id }) => id === 'bigvul:1').label_source).toBe('original_vulnerable');
  });

  it('say nothing of a dataset in which they name no row', async () => {
    const list = file('list.csv', 'id,released_target,corrected_target,change\n2,1,,removed_no_verdict\n');
    const { changes } = await correct({ files: files().slice(0, 2), changes: [list] });
    expect(changes).toMatchObject({ 'bigvul:1': 'unchanged', 'primevul:11': 'removed_not_audited' });
  });

  it('may not say two things of one row, nor may outcomes', async () => {
    const list = bigVulList('1,1,0,label_noise_corrected,,,\n1,1,,removed_no_verdict,,,\n');
    await expect(correct({ files: files(), changes: [list] })).rejects.toThrow(
      'bigvul:1 has two label changes',
    );
    const both = [...outcomes(['bigvul', 2, 'confirmed']), file('more.csv', 'id,outcome\n2,undecided\n')];
    await expect(correct({ files: files(), outcomes: both })).rejects.toThrow('bigvul:2 has two outcomes');
  });

  it("hold for a row by its own file's line, where a paired file has another", async () => {
    const header = 'release_file,key,released_target,corrected_target,change\n';
    const lines = ['primevul_test.jsonl,11,1,0,x\n', 'primevul_test_paired.jsonl,11,1,,removed_pair\n'];
    for (const order of [lines, lines.toReversed()]) {
      const list = file('list.csv', header + order.join(''));
      const { ledger } = await correct({ files: files().slice(1, 2), changes: [list] });
      expect(ledger.map(({ corrected }) => corrected)).toEqual([0, 1]);
    }
  });

  it('keep one copy of a row that was given twice', async () => {
    const twice = [file('b.csv', csv([bigVul(1, 1), bigVul(1, 1), bigVul(2, 1), bigVul(2, 1)]))];
    const audit = outcomes(['bigvul', 1, 'confirmed'], ['bigvul', 2, 'label_correction']);
    const { out } = await correct({ files: twice, outcomes: audit });
    const { ledger } = await correct({ files: twice, changes: [join(out, 'label_changes.csv')] });
    expect(ledger.map(({ corrected }) => corrected)).toEqual([1, null, 0, null]);
  });

  it('are checked against the rows', async () => {
    await expect(
      correct({ files: files(), changes: [bigVulList('3,1,0,label_noise_corrected,,,\n')] }),
    ).rejects.toThrow(/released as 1/);
    await expect(
      correct({ files: files(), changes: [bigVulList('1,1,,label_noise_corrected,,,\n')] }),
    ).rejects.toThrow(/line 2: the label is missing/);
    const { release } = await correct({
      files: files().slice(0, 1),
      changes: [bigVulList('1,1,0,x,,,abc\n99,1,0,x,,,\n')],
    });
    expect(release.warnings.join()).toMatch(
      /1 label changes are about rows that were not given.*1 label changes have a shared_norm_sha1/,
    );
  });
});

describe('the split', () => {
  const ids = Array.from({ length: 1000 }, (_, id) => id);
  const rows = ids.map((id) =>
    primeVul(id, Number(id < 100), {
      commit_id: `c${id % 97}`,
      func: id >= 900 ? `// copy\n${fn(id - 100)}` : fn(id),
    }),
  );
  const input = (order = rows) => ({
    files: [
      file('p.jsonl', jsonl(order)),
      file('p_paired.jsonl', jsonl(ids.slice(0, 50).flatMap((id) => [rows[id], rows[id + 100]]))),
    ],
    outcomes: outcomes(
      ...ids.slice(0, 100).map((id): [string, number, string] => ['primevul', id, 'confirmed']),
    ),
  });
  const splitsOf = ({ merged }: Awaited<ReturnType<typeof correct>>) =>
    Object.fromEntries(merged.map((row) => [row.source_index, row.split]));

  it('is 80/10/10 in both classes, with equal bodies and pairs together', async () => {
    const result = await correct(input());
    for (const [index, share] of [0.8, 0.1, 0.1].entries()) {
      const { rows: size, vulnerable } = result.release.merged.splits[index];
      expect(Math.abs(size - 1000 * share)).toBeLessThanOrEqual(2);
      expect(vulnerable).toBe(100 * share);
    }
    const splits = splitsOf(result);
    for (const id of [...ids.slice(0, 50), ...ids.slice(800, 900)]) expect(splits[id + 100]).toBe(splits[id]);
    const files = readdirSync(join(result.out, 'merged')).filter((name) => name.endsWith('.jsonl'));
    expect(
      await datasetStats({ files: files.map((name) => join(result.out, 'merged', name)) }),
    ).toMatchObject({
      rows: 1000,
      pairs: 50,
      leakage: Array(3).fill({ normalized_bodies: 0 }),
    });
    expect(splitsOf(await correct(input(rows.toReversed())))).toEqual(splits);
    expect(splitsOf(await correct({ ...input(), seed: 2 }))).not.toEqual(splits);
  });

  it('keeps commits together on request', async () => {
    const { files, outcomes } = input(rows.slice(0, 900));
    const { merged } = await correct({ files: files.slice(0, 1), outcomes, keepTogether: 'commit' });
    expect(new Set(merged.map(({ commit_id, split }) => commit_id + split)).size).toBe(97);
    expect(new Set(merged.map(({ split }) => split)).size).toBe(3);
  });
});

it('adds the fixed side of confirmed functions, unless it is there or called vulnerable', async () => {
  const rows = [
    bigVul(1, 1),
    bigVul(2, 1, { func_after: fn(2) }),
    bigVul(3, 1, { func_after: fn(4) }),
    bigVul(4, 0),
  ];
  const audit = outcomes(['bigvul', 1, 'confirmed'], ['bigvul', 2, 'confirmed'], ['bigvul', 3, 'confirmed']);
  const { merged } = await correct({ files: [file('b.csv', csv(rows))], outcomes: audit, addFixed: true });
  expect(merged.sort((a, b) => a.idx - b.idx)).toMatchObject([
    { id: 'bigvul:1', pair_of: 'bigvul:1:fixed' },
    {
      id: 'bigvul:1:fixed',
      func: fn('1_fixed'),
      target: 0,
      label_source: 'fixed_function_of_confirmed',
      split: merged[0].split,
    },
    { id: 'bigvul:2', pair_of: null },
    { id: 'bigvul:3', pair_of: 'bigvul:4' },
    { id: 'bigvul:4', pair_of: 'bigvul:3', split: merged[3].split },
  ]);
});

it('removes what a killed run left beside the release', async () => {
  const { pid } = spawnSync('true');
  const dir = scratch({ [`.out.partial-${PID_SPACE}-${pid}-abcdef/release/big.csv`]: 'x' });
  await correct(everyRule(), join(dir, 'out'));
  expect(readdirSync(dir)).toEqual(['out']);
});

describe('refuses', () => {
  const files = () => [file('b.csv', csv([bigVul(1, 1), bigVul(2, 0)]))];

  it.each([
    ['id,outcome\n2,confirmed\n', /labels it 0/],
    ['dataset,id,outcome\nprimevul,1,confirmed\n', /None of the outcomes/],
    ['id,outcome\n1,confirmed\n1,undecided\n', /line 3: 1 already has the outcome confirmed/],
    ['id,outcome\n1,maybe\n', /line 2: the outcome "maybe" is not one of/],
    ['id,outcome,format\n1,confirmed,2\n', /later vulntrial/],
  ])('the outcomes %j, and leaves nothing behind', async (content, message) => {
    const out = join(scratch(), 'out');
    await expect(correct({ files: files(), outcomes: [file('o.csv', content)] }, out)).rejects.toThrow(
      message,
    );
    expect(readdirSync(dirname(out))).toEqual([]);
  });

  it('a row whose fault is in a column that only the corrected file has', async () => {
    const latin1 = Buffer.from(
      csv([1, 2].map((id) => bigVul(id, id - 1, { Summary: id === 1 ? 'café' : '' }))),
      'latin1',
    );
    const options = { files: [file('b.csv', latin1)], outcomes: outcomes(['bigvul', 2, 'confirmed']) };
    await expect(correct(options)).rejects.toThrow(/b\.csv, line 2: the text is not UTF-8/);
  });

  it('one id for two functions', async () => {
    const twice = file('b.csv', csv([bigVul(1, 1), bigVul(1, 1, copyOf(5))]));
    await expect(correct({ files: [twice], outcomes: outcomes(['bigvul', 1, 'confirmed']) })).rejects.toThrow(
      /two different rows/,
    );
  });

  it("to replace a folder with the user's files, or its own input", async () => {
    const options = { files: files(), outcomes: outcomes(['bigvul', 1, 'confirmed']) };
    await expect(correct(options, scratch({ 'notes.txt': 'mine' }))).rejects.toThrow(/holds notes\.txt/);
    const { out } = await correct(options);
    await expect(correct({ ...options, files: [join(out, 'corrected/bigvul/b.csv')] }, out)).rejects.toThrow(
      /would be replaced/,
    );
  });
});
