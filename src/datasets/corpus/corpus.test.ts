import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { sha256 } from '../../host/index.js';
import { scratch } from '../../testing/index.js';
import { type CorpusOptions, writeInstances } from '../index.js';
import { bigVul, csv, diverseVul, file, fn, jsonl, load, primeVul, readJsonl } from '../testing/tables.js';
import { repositoryOf } from './provenance.js';

async function instancesOf(...files: CorpusOptions['files']) {
  const out = join(scratch(), 'instances.jsonl');
  const summary = await writeInstances({ files, out });
  return { ...summary, lines: readJsonl(out) };
}

describe('formats are told apart by their columns', () => {
  const { '': _id, vul, ...bigVulCells } = bigVul(7, 1);
  const vulValidate = {
    id: 'primevul:7',
    idx: 0,
    dataset: 'primevul',
    target: 1,
    func: fn(7),
    label_source: 'dynamic_confirmed',
  };
  it.each([
    ['bigvul', 'bigvul', '7', csv([bigVul(7, 1)])],
    ['bigvul', 'bigvul', '7', csv([{ '': 145, 'Unnamed: 0': 7, ...bigVulCells, vul }])],
    [
      'linevul',
      'bigvul',
      '7',
      csv([{ index: 7, ...bigVulCells, target: 1, processed_func: 'other', flaw_line: '' }]),
    ],
    ['primevul-0.1', 'primevul', '7', jsonl([primeVul(7, 1)])],
    [
      'primevul',
      'primevul',
      '7',
      jsonl([{ project: 'p', commit_id: 'c', target: 1, func: fn(7), idx: 7, hash: 1 }]),
    ],
    ['diversevul', 'diversevul', '0', jsonl([diverseVul(fn(7), 1)])],
    ['vulvalidate', 'primevul', '7', jsonl([vulValidate])],
    ['table', 'mine', '0', csv([{ code: fn(7), label: 1 }])],
  ])('%s', async (format, dataset, id, content) => {
    const { rows } = await load([file('mine_train.txt', content)]);
    expect(rows).toMatchObject([
      { file: { format }, dataset, id, label: 1, sha256: sha256(fn(7)), split: 'train' },
    ]);
  });

  it('and any other table by a mapping', async () => {
    const path = file('other.csv', csv([{ key: 'k', src: fn(1), bad: 'yes', part: 'Validation' }]));
    const columns = { id: 'key', body: 'src', label: 'bad', split: 'part' };
    const { rows } = await load([{ path, dataset: 'My Set' }], columns);
    expect(rows).toMatchObject([{ dataset: 'my-set', id: 'k', label: 1, split: 'valid' }]);
    await expect(load([path], { ...columns, cwe: 'kind' })).rejects.toThrow(/--column cwe=kind: no file has/);
  });
});

describe('quirks', () => {
  it('keeps every digit of a 128-bit hash', async () => {
    const path = file('d.json', '{"func":"x","target":0,"hash":281949768489412648962353822266799178366}\n');
    expect((await load([path], { id: 'hash' })).rows[0]?.id).toBe('281949768489412648962353822266799178366');
  });

  it('keeps the line number of an empty body, and flags it', async () => {
    const { rows } = await load([file('d.json', jsonl([diverseVul('', 0), diverseVul(fn(1), 1)]))]);
    expect(rows).toMatchObject([
      { id: '0', normalSha1: undefined },
      { id: '1', normalSha1: expect.any(String) },
    ]);
  });

  it('numbers the parts of a dataset without ids as one file', async () => {
    const parts = [1, 2].map((part) => file(`d.part${part}.json`, jsonl([diverseVul(fn(part), 0)])));
    expect((await load(parts)).rows.map(({ id }) => id)).toEqual(['0', '1']);
  });

  it('takes the label from the target alone, and finds a CWE that first appears late', async () => {
    const early = Array.from({ length: 1100 }, (_, idx) => primeVul(idx, 1));
    const late = [
      primeVul(2000, 1, { cwe: [] }),
      primeVul(2001, 0, { cwe: ['CWE-20', 'CWE-020', 'NVD-CWE-Other', 'CWE-79'] }),
    ];
    const { rows } = await load([file('p.jsonl', jsonl([...early, ...late]))]);
    expect(rows.slice(-3)).toMatchObject([
      { label: 1, cwes: [] },
      { label: 1, cwes: [] },
      { label: 0, cwes: ['CWE-20', 'CWE-79'] },
    ]);
  });

  it('takes "None" for a missing file name', async () => {
    const row = primeVul(1, 1, { file_name: 'None', project_url: 'https://github.com/acme/tool' });
    expect((await instancesOf(file('p.jsonl', jsonl([row])))).lines[0]).not.toHaveProperty('file');
  });

  it('cuts commit ids at ? and #, and leaves short and symbolic ones to git', async () => {
    const ids = ['a14fdb97?w=1', '360e95d4#diff-d643a0fa', '5d71e65049', 'curl-7_50_2~32'];
    const { lines } = await instancesOf(
      file('b.csv', csv(ids.map((commit_id, id) => bigVul(id, 1, { commit_id })))),
    );
    expect(lines.map(({ fix_sha }) => fix_sha)).toEqual([
      'a14fdb97',
      '360e95d4',
      '5d71e65049',
      'curl-7_50_2~32',
    ]);
  });

  it('lets the extension decide the language', async () => {
    const row = bigVul(1, 1, { file_name: 'ui/view.cc', func_before: 'void View::Draw(int& x) const {\n}' });
    expect((await instancesOf(file('b.csv', csv([row])))).lines).toMatchObject([
      { language: 'cpp', function: 'Draw' },
    ]);
  });

  it('hands a damaged body to the audit as it is, without a guessed name', async () => {
    const bodies = [
      ' int f(void)\n {\nreturn 1;\n }',
      'start (\nstatic void\nother (int n)\n{\n  if (n) {\n}',
    ];
    const { lines } = await instancesOf(
      file('b.csv', csv(bodies.map((func_before, id) => bigVul(id, 1, { func_before })))),
    );
    expect(lines.map(({ body }) => body)).toEqual(bodies);
    expect(lines[0].function).toBe('f');
    expect(lines[1].function).not.toBe('other');
  });

  it('makes an instance of a positive that the fix did not change', async () => {
    const { lines } = await instancesOf(
      file('b.csv', csv([bigVul(5, 0), bigVul(6, 1, { func_after: fn(6) })])),
    );
    expect(lines).toEqual([
      {
        dataset: 'bigvul',
        instance: '6',
        repo: 'https://github.com/acme/tool',
        fix_sha: 'c0ffee6',
        file: 'src/a.c',
        function: 'f_6',
        body: fn(6),
        language: 'c',
        cve: 'CVE-2019-1000',
        cwe: 'CWE-119',
      },
    ]);
  });

  it('reads a quoted cell of 176,000 characters, and one of 5 million', async () => {
    const bodies = [176_000, 5_000_000].map((length) => 'x = "a",\n;'.repeat(length / 10));
    const { rows } = await load([
      file('b.csv', csv(bodies.map((func_before, id) => bigVul(id, 0, { func_before })))),
    ]);
    expect(rows.map((row) => row.sha256)).toEqual(bodies.map((body) => sha256(body)));
  });
});

it("joins DiverseVul's side file, and says which positives have no repository", async () => {
  const main = file(
    'diversevul.json',
    jsonl([diverseVul(fn(0), 1), diverseVul(fn(1), 1, { commit_id: 'other' })]),
  );
  const facts = {
    commit_id: 'c0ffee',
    CVE: 'CVE-2020-1',
    CWE: 'CWE-787',
    commit_url: null,
    repo_url: 'https://github.com/acme/tool',
  };
  const side = file('metadata.json', jsonl([facts]));
  expect(await instancesOf(side, main)).toMatchObject({
    vulnerable: 2,
    lines: [
      { dataset: 'diversevul', instance: '0', repo: facts.repo_url, cve: 'CVE-2020-1', cwe: 'CWE-787' },
    ],
    skipped: [{ id: 'diversevul:1', reason: 'no repository' }],
  });
  expect((await load([main, side])).rows.map(({ cwes }) => cwes)).toEqual([['CWE-787'], []]);
});

it("takes the file of a cgit commit from BigVul's link to the old revision", async () => {
  const row = bigVul(1, 1, {
    file_name: '',
    project_before: 'https://git.example.org/tool/tree/lib/a.c?id=abc',
  });
  expect((await instancesOf(file('b.csv', csv([row])))).lines[0].file).toBe('lib/a.c');
});

it.each([
  ['https://github.com/acme/tool/commit/abc?w=1', 'https://github.com/acme/tool'],
  ['https://gitlab.com/group/sub/tool/-/commit/abc', 'https://gitlab.com/group/sub/tool'],
  [
    'https://android.googlesource.com/platform/external/x/+/abc',
    'https://android.googlesource.com/platform/external/x',
  ],
  ['https://git.example.org/tool.git/commit/?id=abc', 'https://git.example.org/tool.git'],
  ['https://git.savannah.gnu.org/cgit/tar.git/commit/?id=abc', 'https://git.savannah.gnu.org/git/tar.git'],
  ['https://git.example.org/?p=tool.git;a=commit;h=abc', 'https://git.example.org/tool.git'],
  [
    'https://git.example.org/cgi-bin/gitweb.cgi?p=tool.git;a=commit;h=abc',
    'https://git.example.org/tool.git',
  ],
  ['https://git.example.org/gitweb/?p=tool.git&a=commit&h=abc', 'https://git.example.org/tool.git'],
  ['None', undefined],
])('finds the repository of %s', (link, repo) => {
  expect(repositoryOf(link)).toBe(repo);
});

describe('pairs', () => {
  const [vulnerable, fixed] = [primeVul(1, 1), primeVul(2, 0)];

  it('are consecutive lines of a paired file, which adds no rows to its main file', async () => {
    const paired = file('primevul_test_paired.jsonl', jsonl([vulnerable, fixed]));
    const { rows, pairs } = await load([
      paired,
      file('primevul_test.jsonl', jsonl([vulnerable, fixed, primeVul(3, 0)])),
    ]);
    expect(rows).toHaveLength(3);
    expect(pairs).toMatchObject([{ vulnerable: { id: '1' }, fixed: { id: '2' } }]);
    expect((await load([paired])).rows).toHaveLength(2);
  });

  it('must be whole and in order', async () => {
    await expect(load([file('p_paired.jsonl', jsonl([fixed, vulnerable]))])).rejects.toThrow(
      /line 1: a paired file/,
    );
    await expect(load([file('p_paired.jsonl', jsonl([vulnerable]))])).rejects.toThrow(
      /line 1: the last pair/,
    );
  });
});
