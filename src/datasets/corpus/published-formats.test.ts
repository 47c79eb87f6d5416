import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sha256 } from '../../host/index.js';
import { scratch } from '../../testing/index.js';
import { correctDatasets, datasetStats, writeInstances } from '../index.js';
import { csv, file, fn, jsonl, load, parquet, readJsonl } from '../testing/tables.js';

const [REPO, COMMIT] = ['https://git.example.invalid/o/p', 'b'.repeat(40)];
const megaVul = (name, before, more = {}) => ({
  cve_id: 'CVE-2099-2',
  cwe_ids: ['CWE-125'],
  repo_name: 'o/p',
  commit_hash: COMMIT,
  git_url: `${REPO}/commit/${COMMIT}`,
  file_path: 'src/a.c',
  func_name: name,
  func_before: before,
  func: fn(name),
  is_vul: before !== null,
  ...more,
});
const MEGAVUL = [megaVul('a', fn('a_old')), megaVul('b', null), megaVul('c', fn('c_old'))];
const INSTANCE = {
  repo: REPO,
  fix_sha: COMMIT,
  file: 'src/a.c',
  function: 'a',
  body: fn('a_old'),
  cve: 'CVE-2099-2',
  cwe: 'CWE-125',
};

const bodies = async (path) => (await load([path])).rows.map((row) => [row.sha256, row.label]);
async function instancesOf(path) {
  const out = join(scratch(), 'instances.jsonl');
  await writeInstances({ files: [path], out });
  return readJsonl(out);
}

test.each([
  ['JSON', () => file('a.json', JSON.stringify(MEGAVUL))],
  [
    'CSV',
    () => file('a.csv', csv(MEGAVUL.map((row) => ({ ...row, is_vul: row.is_vul ? 'True' : 'False' })))),
  ],
  ['Parquet', () => parquet('a.parquet', MEGAVUL)],
])("MegaVul as %s: a vulnerable row's body is the text before the fix", async (_kind, write) => {
  const path = await write();
  expect(await bodies(path)).toEqual([
    [sha256(fn('a_old')), 1],
    [sha256(fn('b')), 0],
    [sha256(fn('c_old')), 1],
  ]);
  expect((await instancesOf(path))[0]).toMatchObject({ ...INSTANCE, dataset: 'megavul', instance: '0' });
});

test('MegaVul: the fixed text never stands in for a vulnerable one, and a relabelled row keeps its body', async () => {
  await expect(load([file('a.jsonl', jsonl([megaVul('a', null, { is_vul: true })]))])).rejects.toThrow(
    '"func_before" is missing',
  );
  const out = join(scratch(), 'release');
  const outcomes = [file('outcomes.csv', 'id,outcome\n0,confirmed\n2,label_correction\n')];
  await correctDatasets({ files: [file('a.json', JSON.stringify(MEGAVUL))], outcomes, out, addFixed: true });
  expect((await bodies(join(out, 'corrected/megavul/a.json')))[2]).toEqual([sha256(fn('c_old')), 0]);
  const merged = ['train', 'valid', 'test'].map((split) =>
    readFileSync(join(out, `merged/${split}.jsonl`), 'utf8'),
  );
  expect(merged.join()).toContain(JSON.stringify(fn('a')));
});

test('CVEfixes: the function before the change is the vulnerable one', async () => {
  const row = {
    name: 'a',
    old_path: 'src/a.c',
    hash: COMMIT,
    repo_url: REPO,
    cve_id: 'CVE-2099-2',
    cwe_id: 'CWE-125,CWE-20',
  };
  const path = file(
    'export.csv',
    csv([
      { method_change_id: 71, code: fn('a'), before_change: 'False', ...row },
      { method_change_id: 72, code: fn('a_old'), before_change: 'True', ...row },
    ]),
  );
  expect(await instancesOf(path)).toMatchObject([{ ...INSTANCE, dataset: 'cvefixes', instance: '72' }]);
});

test('rows may end in any mix of ways, and line ends within a body stay', async () => {
  const end = fc.constantFrom('\n', '\r\n', '\r');
  const body = fc
    .array(fc.constantFrom('a', '"', ',', '\n', '\r\n', '\r'), { maxLength: 5 })
    .map((parts) => `f${parts.join('')}`);
  const rows = fc.array(fc.tuple(body, end), { minLength: 2, maxLength: 4 });
  const property = fc.asyncProperty(
    end,
    rows,
    fc.boolean(),
    fc.boolean(),
    async (first, lines, zipped, bodyLast) => {
      const line = (...cells) => (bodyLast ? cells : cells.reverse()).join(',');
      const cell = (text) => (text.match(/[^af]/) ? `"${text.replaceAll('"', '""')}"` : text);
      const text =
        line('target', 'func') + first + lines.map(([func, last]) => line(1, cell(func)) + last).join('');
      expect(await bodies(file('a.csv', zipped ? gzipSync(text) : text))).toEqual(
        lines.map(([func]) => [sha256(func), 1]),
      );
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 30 });
});

test("a project's name is one name in either Unicode form", async () => {
  const rows = ['NFC', 'NFD'].map((form, id) => ({
    id,
    func: fn(id),
    target: 0,
    project: 'café'.normalize(form),
  }));
  expect(JSON.stringify(await datasetStats({ files: [file('a.csv', csv(rows))] }))).toContain(
    '"projects":{"names":1,',
  );
});
