import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import fc from 'fast-check';
import { create as createTar } from 'tar';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { cli, git, scratch, writeFiles } from '../../testing/index.js';
import { advisorySchema } from '../formats/advisory.js';
import { caseFromLine, casesSince, FEED_ECOSYSTEMS, feedCases } from '../index.js';
import { caseFile, datedCommit, zipBytes } from '../testing/index.js';
import { mergeAliases } from './merge-aliases.js';

const URL = 'https://git.invalid/acme/lib';
const link = (sha) => ({ type: 'WEB', url: `${URL}/commit/${sha}` });
const record = (id, shas = [], more = {}) => ({
  id,
  modified: '2025-06-01T00:00:00Z',
  published: '2025-06-01T00:00:00Z',
  affected: [{ package: { ecosystem: 'PyPI', name: 'lib' } }],
  references: shas.map(link),
  database_specific: { cwe_ids: ['CWE-22'] },
  ...more,
});
const folderOf = (...records) =>
  scratch(Object.fromEntries(records.map((each) => [`${each.id}.json`, JSON.stringify(each)])));
const reasons = ({ dropped }) => Object.fromEntries(dropped.map(({ id, reason }) => [id, reason]));
const unchecked = (options) =>
  feedCases({ ecosystems: FEED_ECOSYSTEMS, sources: {}, readCode: false, ...options });

function project() {
  const dir = scratch();
  git(dir, 'init', '--quiet', '--initial-branch=main');
  const base = datedCommit(dir, '2020-01-01', 'Start', {
    'a.py': 'a = 0\n',
    'b.py': 'b = 0\n',
    'c.py': 'c = 0\n',
  });
  const feed = (records, sources = { mirrors: [dir], offline: true }) =>
    feedCases({ ecosystems: ['pypi'], since: '2025-01-01', from: [folderOf(...records)], sources });
  return { dir, base, feed };
}

async function serve(answer) {
  vi.stubEnv('no_proxy', '*');
  const asked = [];
  const server = createServer(async ({ url }, response) => {
    asked.push(url);
    const body = await answer(url);
    response.writeHead(body === undefined ? 404 : 200).end(body);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    server.close();
  });
  return { url: `http://127.0.0.1:${server.address().port}`, asked };
}

test('every record gives a case or is counted at the step where it fell out', async () => {
  const { dir, feed } = project();
  const old = datedCommit(dir, '2021-01-01', 'Old', { 'a.py': 'a = old()\n', VERSION: '1.0.0\n' });
  const fix = datedCommit(dir, '2025-03-04', 'Fix', { 'a.py': 'a = safe()\n' });
  const release = datedCommit(dir, '2025-03-05', 'Release', { VERSION: '1.0.1\n' });
  const tests = datedCommit(dir, '2025-03-06', 'Test', { 'tests/test_a.py': 'def test_a(): pass\n' });
  const result = await feed([
    record('PYSEC-2025-1', [fix], { aliases: ['CVE-2025-1'], database_specific: null }),
    record('GHSA-good', [], {
      aliases: ['CVE-2025-1'],
      database_specific: { cwe_ids: ['CWE-79'], severity: 'HIGH' },
    }),
    record('GHSA-gone', [fix], { aliases: ['CVE-2025-1'], withdrawn: '2025-07-01' }),
    record('GHSA-twin', [fix], { database_specific: { cwe_ids: ['CWE-22'] } }),
    record('GHSA-late', [old]),
    record('GHSA-old', [old], { published: '2021-02-01T00:00:00Z' }),
    record('GHSA-release', [release]),
    record('GHSA-tests', [tests]),
    record('GHSA-lost', ['f'.repeat(40)]),
    record('GHSA-open'),
    record('GHSA-user', [], {
      references: [link(fix), { type: 'PACKAGE', url: 'https://github.com/other/app' }],
    }),
    record('GHSA-ruby', [fix], { affected: [{ package: { ecosystem: 'RubyGems', name: 'lib' } }] }),
    record('GHSA-bare', [fix], { database_specific: { cwe_ids: ['NVD-CWE-noinfo'] } }),
    record('GHSA-evil', [fix], { database_specific: { cwe_ids: ['CWE-506'] } }),
    record('GHSA-torn', [], { references: 3 }),
  ]);
  expect(result.cases).toEqual([
    {
      id: 'GHSA-good',
      aliases: ['CVE-2025-1', 'PYSEC-2025-1'],
      ecosystem: 'pypi',
      cwe: ['CWE-79', 'CWE-22'],
      severity: 'high',
      year: 2025,
      repo: URL,
      fixed_sha: fix,
      fix_date: '2025-03-04',
      dated_by: 'commit',
    },
  ]);
  expect(Object.values(reasons(result))).toContain('unreadable');
  expect(reasons(result)).toMatchObject({
    'PYSEC-2025-1': 'alias',
    'GHSA-gone': 'withdrawn',
    'GHSA-twin': 'same_fix',
    'GHSA-late': 'fixed_earlier',
    'GHSA-old': 'published_earlier',
    'GHSA-release': 'version_only_fix',
    'GHSA-tests': 'no_labels',
    'GHSA-lost': 'unavailable',
    'GHSA-open': 'no_fix',
    'GHSA-user': 'no_fix',
    'GHSA-ruby': 'other_ecosystem',
    'GHSA-bare': 'no_cwe',
    'GHSA-evil': 'malware',
  });
  expect([result.records, result.steps.at(-1).left]).toEqual([15, 1]);
});

test('parts of a fix make one case, without backports or the work between them', async () => {
  const { dir, base, feed } = project();
  git(dir, 'checkout', '--quiet', '-b', 'stable');
  const backport = datedCommit(dir, '2025-02-28', '[1.x] Check a', { 'a.py': 'a = checked()\n' });
  git(dir, 'checkout', '--quiet', 'main');
  const first = datedCommit(dir, '2025-03-01', 'Check a', { 'a.py': 'a = safe()\n' });
  for (const day of [2, 3, 4])
    datedCommit(dir, `2025-03-0${day}`, 'Other', { 'c.py': `c = other(${day})\n` });
  const second = datedCommit(dir, '2025-03-05', 'Check b', { 'b.py': 'b = safe()\n' });
  const notes = datedCommit(dir, '2025-03-06', 'Notes', { 'NEWS.md': 'Fixed\n' });
  git(dir, 'checkout', '--quiet', '-b', 'topic');
  const inner = datedCommit(dir, '2025-09-01', 'Check c', { 'c.py': 'c = safe()\n' });
  git(dir, 'checkout', '--quiet', 'main');
  git(dir, 'merge', '--quiet', '--no-ff', '--no-commit', 'topic');
  const merge = datedCommit(dir, '2025-09-02', 'Merge');
  const records = [
    record('GHSA-parts', [notes, second, backport, first, 'e'.repeat(40)]),
    record('GHSA-ported', [backport, first]),
    record('GHSA-merged', [inner, merge]),
    record('GHSA-apart', [first, inner]),
  ];
  const result = await feed(records);
  expect(result.cases).toMatchObject([
    { id: 'GHSA-merged', fixed_sha: merge },
    {
      id: 'GHSA-parts',
      vulnerable_sha: base,
      fixed_sha: second,
      files: ['a.py', 'b.py'],
      fix_date: '2025-02-28',
    },
    { id: 'GHSA-ported', fixed_sha: first },
  ]);
  expect(reasons(result)).toEqual({ 'GHSA-apart': 'several_commits' });

  // A download is shallow at first, which hides that one part follows the other.
  vi.stubEnv('GIT_CONFIG_COUNT', '1');
  vi.stubEnv('GIT_CONFIG_KEY_0', `url.file://${dir}.insteadOf`);
  vi.stubEnv('GIT_CONFIG_VALUE_0', URL);
  onTestFinished(() => vi.unstubAllEnvs());
  const downloaded = await feed([record('GHSA-parts', [second, first])], {});
  expect(downloaded.cases).toMatchObject([{ vulnerable_sha: base, fixed_sha: second }]);
});

test('with no commit, the registry gives the release before the fixed one, and its date', async () => {
  const time = { '1.0.0': '2019-01-01', '1.0.1': '2025-01-05', '1.0.2': '2025-02-03', '2.0.0': '2025-02-04' };
  const registry = await serve((path) => {
    const version = path.match(/lib-(.*)\.tgz$/)?.[1];
    if (version === undefined) {
      const entry = (each) => [
        each,
        { name: 'lib', version: each, dist: { tarball: `${registry.url}/lib/-/lib-${each}.tgz` } },
      ];
      const versions = Object.fromEntries(Object.keys(time).map(entry));
      return JSON.stringify({ name: 'lib', 'dist-tags': { latest: '2.0.0' }, versions, time });
    }
    const cwd = scratch({
      'package/package.json': JSON.stringify({ name: 'lib', version }),
      'package/index.js': version === '1.0.2' ? 'safe();\n' : 'run();\n',
    });
    createTar({ cwd, file: join(cwd, 'lib.tgz'), gzip: true, sync: true }, ['package']);
    return readFileSync(join(cwd, 'lib.tgz'));
  });
  vi.stubEnv('npm_config_registry', registry.url);
  vi.stubEnv('npm_config_cache', scratch());
  vi.stubEnv('npm_config_update_notifier', 'false');
  const events = [{ introduced: '0' }, { fixed: '1.0.2' }, { introduced: '2.0.0-rc.1' }, { fixed: '2.0.0' }];
  const affected = [{ package: { ecosystem: 'npm', name: 'lib' }, ranges: [{ type: 'SEMVER', events }] }];
  const options = {
    ecosystems: ['npm'],
    from: [folderOf(record('GHSA-pair', [], { affected }))],
    sources: {},
  };
  const pair = {
    vulnerable_version: '1.0.1',
    fixed_version: '1.0.2',
    fix_date: '2025-02-03',
    dated_by: 'release',
  };
  expect((await feedCases(options)).cases).toMatchObject([pair]);

  registry.asked.length = 0;
  expect((await feedCases(options)).cases).toMatchObject([pair]);
  expect(reasons(await feedCases({ ...options, since: '2025-03-01' }))).toEqual({
    'GHSA-pair': 'fixed_earlier',
  });
  expect(registry.asked).toEqual([]);
});

test("a second run downloads only the records that changed in OSV's export", async () => {
  let records = [
    record('GHSA-1', ['1'.repeat(40)]),
    record('GHSA-2', ['2'.repeat(40)]),
    record('MAL-2025-1'),
  ];
  let broken = '';
  const { url, asked } = await serve((path) => {
    const files = Object.fromEntries(records.map((each) => [`${each.id}.json`, JSON.stringify(each)]));
    const name = path.replace('/PyPI/', '');
    if (name === 'modified_id.csv') return records.map(({ id, modified }) => `${modified},${id}\n`).join('');
    return name === 'all.zip' ? zipBytes(files) : name === broken ? undefined : files[name];
  });
  const run = async (sources = {}) => {
    asked.length = 0;
    const { cases, downloaded } = await unchecked({ ecosystems: ['pypi'], osvUrl: url, sources });
    return [cases.map(({ id }) => id), downloaded, asked.map((path) => path.replace('/PyPI/', '')).sort()];
  };
  await expect(run({ offline: true })).rejects.toThrow('not in the cache');
  expect(await run()).toEqual([['GHSA-1', 'GHSA-2'], 2, ['all.zip', 'modified_id.csv']]);
  expect(await run()).toEqual([['GHSA-1', 'GHSA-2'], 0, ['modified_id.csv']]);

  const withdrawn = { ...records[0], modified: '2025-07-01T00:00:00.123456Z', withdrawn: '2025-07-01' };
  records = [withdrawn, record('GHSA-3', ['3'.repeat(40)])];
  broken = 'GHSA-3.json';
  await expect(run()).rejects.toThrow(/GHSA-3.json: HTTP 404/);
  expect(await run({ offline: true })).toEqual([['GHSA-1', 'GHSA-2'], 0, []]);
  broken = '';
  expect(await run()).toEqual([['GHSA-3'], 2, ['GHSA-1.json', 'GHSA-3.json', 'modified_id.csv']]);
});

test("RustSec's Markdown takes its CWE from a CVE record, in a folder, a zip and a bare clone", async () => {
  const toml = `[advisory]\nid = "RUSTSEC-2025-0001"\npackage = "lib"\ndate = "2025-04-01"\naliases = ["CVE-2025-7"]\nurl = "${URL}/commit/abc1234"`;
  const cna = { problemTypes: [{ descriptions: [{ description: 'CWE 416: Use After Free' }] }] };
  const files = {
    'crates/lib/RUSTSEC-2025-0001.md': `\uFEFF\`\`\`toml\n${toml}\n\`\`\`\n\n# Title\n`.replaceAll(
      '\n',
      '\r\n',
    ),
    'cves/CVE-2025-7.json': JSON.stringify({ cveMetadata: { cveId: 'CVE-2025-7' }, containers: { cna } }),
    'testdata/GHSA-sample.json': JSON.stringify(record('GHSA-sample', ['abc9999'])),
    'package.json': '{}',
  };
  const { dir } = project();
  datedCommit(dir, '2025-04-02', 'Add', files);
  const zips = writeFiles(scratch(), { 'crates.io/all.zip': await zipBytes(files) });
  for (const path of [dir, join(dir, '.git'), zips]) {
    expect(await unchecked({ from: [path] })).toMatchObject({
      records: 2,
      cases: [
        {
          ecosystem: 'cargo',
          cwe: ['CWE-416'],
          fixed_sha: 'abc1234',
          fix_date: '2025-04-01',
          dated_by: 'advisory',
        },
      ],
    });
  }
});

test('merging keeps every name once, whatever the order of the records', () => {
  const name = fc.integer({ min: 0, max: 12 }).map((number) => `CVE-2025-${number}`);
  const records = fc.uniqueArray(fc.record({ id: name, aliases: fc.array(name, { maxLength: 2 }) }), {
    selector: ({ id }) => id,
  });
  const names = (all) => all.flatMap(({ id, aliases }) => [id, ...aliases]).sort();
  fc.assert(
    fc.property(records, (given) => {
      const parsed = given.map((each) => advisorySchema.parse(each));
      expect(names(mergeAliases(parsed))).toEqual([...new Set(names(given))]);
      expect(mergeAliases(parsed.toReversed())).toEqual(mergeAliases(parsed));
    }),
  );
});

describe('dates', () => {
  const line = { id: 'one', cwe: [], repo: URL, fixed_sha: 'abc1234' };

  test.each([
    ['2025-03-04', '2025-03-04'],
    ['2025-03-04 23:30:00', '2025-03-04'],
    ['2025-03-04 23:30:00 -0500', '2025-03-05'],
    ['2025-03-04T01:00:00+02:00', '2025-03-03'],
  ])('%s is %s', (given, day) => {
    expect(caseFromLine({ ...line, fix_date: given }, 'here', '.').fixDate).toBe(day);
  });

  test.each(['03/04/2025', '2025-02-30', 2025])('%s is refused', (given) => {
    expect(() => caseFromLine({ ...line, fix_date: given }, 'here', '.')).toThrow('not a date');
  });

  test('--since goes by the stated date, or else by the commit', async () => {
    const { dir } = project();
    const old = datedCommit(dir, '2024-12-31', 'Old', { 'a.py': 'a = old()\n' });
    const recent = datedCommit(dir, '2025-01-01', 'New', { 'a.py': 'a = new()\n' });
    const lines = [
      { ...line, id: 'old', fixed_sha: old },
      { ...line, id: 'new', fixed_sha: recent },
      { ...line, id: 'stated', fixed_sha: recent, fix_date: '2024-06-01' },
      { ...line, id: 'unknown' },
    ];
    const cases = lines.map((each) => caseFromLine(each, 'here', '.'));
    expect(await casesSince(cases, '2025-01-01', { mirrors: [dir], offline: true })).toMatchObject({
      recent: [{ id: 'new', fixDate: '2025-01-01' }],
      undated: [{ id: 'unknown' }],
    });
    const flags = [
      '--cases',
      caseFile(...lines),
      '--since',
      '2026',
      '--mirror',
      dir,
      '--offline',
      '--out',
      'out',
    ];
    for (const command of [
      ['audit', 'run'],
      ['repair', 'forge'],
    ]) {
      const { code, stderr } = await cli([...command, ...flags]);
      expect([code, stderr]).toEqual([
        2,
        expect.stringContaining('No case was fixed on or after 2026-01-01'),
      ]);
    }
  });
});
