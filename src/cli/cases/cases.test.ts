import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadCases } from '../../cases/index.js';
import { caseFile } from '../../cases/testing/index.js';
import { cli, gitRepository, scratch, writeFiles } from '../../testing/index.js';

const { dir, commits } = gitRepository(
  { 'a.js': '1', 'b.js': '1' },
  { 'a.js': '2', 'new.js': 'n', 'a.spec.js': 't' },
  { 'logo.svg': 'r' },
);
const line = { id: 'one', repo: dir, cwe: ['CWE-22'], fixed_sha: commits[1] };

describe('cases import', () => {
  const [first, second] = ['a', 'b'].map((digit) => `https://git.invalid/o/n/commit/${digit.repeat(40)}`);
  const advisory = (id, urls, more = {}) =>
    JSON.stringify({
      id,
      published: '2021-03-01T00:00:00Z',
      references: urls.map((url) => (typeof url === 'string' ? { type: 'WEB', url } : url)),
      affected: [{ package: { ecosystem: 'PyPI' } }],
      database_specific: { cwe_ids: ['CWE-79'], severity: 'HIGH' },
      ...more,
    });
  const folder = scratch({
    '1.json': `\ufeff${advisory('ONE', [`${first}#diff-1`, 'https://git.invalid/o/n/pull/3/commits/aaaaaaa'], { aliases: ['CVE-1'] })}`,
    '2.json': advisory('WITHDRAWN', [first], { withdrawn: '2022-01-01T00:00:00Z' }),
    '3.json': advisory('NONE', ['https://git.invalid/o/n/issues/1']),
    '4.json': advisory('SEVERAL', [first, second]),
    '5.json': advisory('ECHO', [first], { aliases: ['CVE-1'] }),
    'go/6.json': advisory('GO-2025-1', [first, { type: 'FIX', url: second }], {
      published: '0001-01-01T00:00:00Z',
      database_specific: {},
    }),
  });

  test('writes cases that load, and says why it skips the others', async () => {
    const out = join(scratch(), 'cases.jsonl');
    const { code, json } = await cli(['cases', 'import', folder, '--out', out, '--json']);
    expect([code, json().skipped.map(({ id, reason }) => `${id}: ${reason}`)]).toEqual([
      0,
      ['WITHDRAWN: withdrawn', 'NONE: no fix commit', 'SEVERAL: several fix commits', 'ECHO: duplicate'],
    ]);
    expect(await loadCases(out)).toMatchObject([
      {
        id: 'ONE',
        ecosystem: 'pypi',
        cwe: ['CWE-79'],
        year: 2021,
        fixed: { repo: 'https://git.invalid/o/n', revision: 'a'.repeat(40) },
      },
      { id: 'GO-2025-1', cwe: [], year: 2025, fixed: { revision: 'b'.repeat(40) } },
    ]);
    const again = await cli(['cases', 'import', join(folder, '3.json'), '--out', out]);
    expect([again.code, again.stderr]).toEqual([2, expect.stringContaining('--force')]);
    expect((await cli(['cases', 'import', folder])).stdout).toBe(readFileSync(out, 'utf8'));
  });

  test('names a file that is no advisory', async () => {
    const { code, json } = await cli(['cases', 'import', scratch({ 'bad.json': '{"name": 1}' }), '--json']);
    expect([code, json().error]).toEqual([
      2,
      expect.stringContaining('bad.json: not an OSV advisory: id: is missing'),
    ]);
  });
});

test('cases lint finds each kind of problem', async () => {
  const file = caseFile(
    line,
    { ...line, id: 'twin', vulnerable_sha: commits[0], files: ['b.js', 'typo.js'] },
    { ...line, cwe: [], fixed_sha: commits[2] },
    { ...line, id: 'lost', fixed_sha: 'f'.repeat(40) },
  );
  const { code, json } = await cli(['cases', 'lint', file, '--json']);
  expect(code).toBe(1);
  expect(json().problems.map(({ origin, kind }) => `${origin.at(-1)} ${kind}`)).toEqual([
    '1 label_created_by_fix',
    '2 label_not_changed',
    '2 label_not_in_tree',
    '2 duplicate_snapshots',
    '3 missing_cwe_text',
    '3 duplicate_id',
    '3 no_labels',
    '4 snapshot_unavailable',
  ]);
  expect((await cli(['cases', 'lint', '--cases', caseFile({ ...line, files: ['a.js'] })])).code).toBe(0);
});

test('cases verify compares with the declared hash, and notices an altered cache', async () => {
  const env = { VULNTRIAL_CACHE: scratch() };
  const [, fixed] = (await cli(['cases', 'fetch', caseFile(line), '--json'], { env })).json().snapshots;
  const verify = (digest) =>
    cli(['cases', 'verify', caseFile({ ...line, fixed_digest: digest }), '--json'], { env });
  expect((await verify(fixed.digest)).json()).toMatchObject({ verified: 1, fetched: 1, failed: 0 });
  const wrong = await verify('0'.repeat(64));
  expect([wrong.code, wrong.json().snapshots[1].error]).toEqual([
    1,
    expect.stringMatching(/cases.jsonl:1: hash mismatch/),
  ]);
  writeFiles(fixed.dir, { 'a.js': 'x' });
  expect((await verify(fixed.digest)).json().snapshots[1].error).toContain('was altered in the cache');
  expect((await cli(['cases', 'fetch', caseFile({ ...line, fixed_sha: 'abcdef1' })])).code).toBe(2);
});

test('cases label adds the files that an audit confirmed', async () => {
  const outcomes = caseFile(
    { fix_sha: commits[1], file: 'a.js', outcome: 'confirmed' },
    { fix_sha: commits[1], file: 'new.js', outcome: 'label_correction' },
    { fix_sha: commits[2], file: 'b.js', outcome: 'confirmed' },
  );
  const out = join(scratch(), 'labelled.jsonl');
  await cli([
    'cases',
    'label',
    caseFile({ ...line, fixed_sha: commits[1].slice(0, 9) }),
    '--outcomes',
    outcomes,
    '--out',
    out,
  ]);
  expect(await loadCases(out)).toMatchObject([
    { files: ['a.js', 'new.js'], auditedFiles: ['a.js'], fixed: { repo: dir } },
  ]);
  const upstream = await cli(['cases', 'label', out, '--labels', 'upstream']);
  expect(JSON.parse(upstream.stdout).files).toEqual(['a.js', 'a.spec.js', 'new.js']);
});
