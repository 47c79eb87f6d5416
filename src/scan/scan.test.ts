import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { packagePath } from '../host/index.js';
import { FILLER, VULNERABLE_SERVER } from '../locate/testing/index.js';
import { cli, scratch } from '../testing/index.js';
import { formatScan, readBaseline, type ScanOptions, scan } from './index.js';

const scanOf = (files: Record<string, string>, options?: ScanOptions) =>
  scan(scratch({ ...FILLER, ...files }), options);
const pathsOf = async (cwe: string, files: Record<string, string>) =>
  (await scanOf(files)).findings
    .filter((one) => one.cwe === cwe)
    .map(({ path, copies }) => [path, ...copies]);

describe('copies', () => {
  const copy = `// Generated.\n${VULNERABLE_SERVER.replaceAll("'", '"')}`;

  test('are one finding, in the original and with its line numbers', async () => {
    const files = { 'src/server.js': VULNERABLE_SERVER, 'deno_dist/server.js': copy };
    const { findings } = await scanOf(files, { cwe: ['22'], top: 2 });
    expect(findings).toMatchObject([{ path: 'src/server.js', copies: ['deno_dist/server.js'], lines: [5] }]);
  });

  test.each([
    ['has another dangerous line', VULNERABLE_SERVER, copy.replace('query.name', 'body.name')],
    ['lacks a check', VULNERABLE_SERVER.replace('  res.end', '  if (!ok(file)) return;\n  res.end'), copy],
  ])('stay apart if one %s', async (_what, original, stale) => {
    const files = { 'src/server.js': original, 'lib/server.js': stale };
    expect((await scanOf(files, { cwe: ['22'], top: 2 })).findings).toHaveLength(2);
  });
});

test('a weakness is skipped if the project has no library for it, unless it is named', async () => {
  const html = { 'src/html.js': 'exports.page = (req) => {\n  return raw(req.query.title);\n};\n' };
  const report = await scanOf(html);
  expect(report.findings.map(({ cwe }) => cwe)).not.toContain('CWE-89');
  expect(formatScan(report)).toContain('Skipped CWE-89: the project uses no database library.');
  expect(await pathsOf('CWE-89', { ...html, 'src/a.js': "require('knex');\n" })).toEqual([['src/html.js']]);
  expect((await scanOf(html, { cwe: ['89'], scope: 'auto' })).skipped).toEqual([]);
});

test('weaknesses that look alike are one finding', async () => {
  const { findings } = await scanOf({ 'src/a.js': 'exports.f = (req) => Buffer.alloc(req.query.n);\n' });
  expect(findings.filter(({ cwe }) => /400|770/.test(cwe))).toMatchObject([
    { cwe: 'CWE-400', other_cwes: ['CWE-770'] },
  ]);
});

test('only the text lists no more than ten places', async () => {
  const files = Array.from({ length: 12 }, (_, n) => [
    `src/s${n}.js`,
    VULNERABLE_SERVER.replaceAll('file', `f${n}`),
  ]);
  const args = ['scan', scratch(Object.fromEntries(files)), '--cwe', '22', '--top', '12'];
  const [short, all, sarif] = await Promise.all(
    [[], ['--all'], ['--format', 'sarif']].map((flags) => cli([...args, ...flags])),
  );
  expect([short, all].map(({ stdout }) => stdout.match(/\(score /g).length)).toEqual([10, 12]);
  expect(short.stdout).toMatch(/12 places to review .*\nThe best 10 are listed. --all/);
  expect(sarif.json().runs[0].results).toHaveLength(12);
});

describe.each([
  ['a named function', (name: string, body: string) => `function ${name}(req, res) {\n${body}}\n`],
  ['a handler', (name: string, body: string) => `app.get('/${name}', (req, res) => {\n${body}});\n`],
])('a finding in %s', (_kind, wrap) => {
  const read = (path: string) =>
    `  const file = path.join(root, ${path});\n  res.end(fs.readFileSync(file));\n`;
  const other = wrap('logo', "  res.end(fs.readFileSync(path.join(root, 'logo.png')));\n");
  const server = (body: string, more = '') => ({ 'src/server.js': wrap('download', body) + other + more });
  const options = { cwe: ['22'], top: 1 };
  const earlier = () => scanOf(server(read('req.query.name')), options);

  test.each([
    `  if (req.query.name.includes('..')) return;\n${read('req.query.name')}`,
    `  if (!isPlain(req.query.name)) return;\n${read('req.query.name')}`,
    read('sanitize(req.query.name)'),
  ])('keeps its identity with the guard %#', async (body) => {
    const baseline = await earlier();
    const after = await scanOf(server(body), options);
    expect(after.findings[0].fingerprint).toBe(baseline.findings[0].fingerprint);
    expect(await scanOf(server(body), { ...options, baseline })).toMatchObject({ findings: [], accepted: 1 });
  });

  test('is new again if its file gains a function where input meets no guard', async () => {
    const more = wrap('peek', '  fs.readdir(req.query.folder);\n');
    const after = await scanOf(server(read('req.query.name'), more), {
      ...options,
      baseline: await earlier(),
    });
    expect(after.findings).toHaveLength(1);
  });
});

test('a usual fix brings no new finding of any weakness', async () => {
  const baseline = await scanOf({ 'src/server.js': VULNERABLE_SERVER });
  const guard = "  if (!path.resolve(file).startsWith('/srv/files/')) return res.end('Forbidden');\n";
  const fixed = VULNERABLE_SERVER.replace('  res.end', `${guard}  res.end`);
  expect((await scanOf({ 'src/server.js': fixed }, { baseline })).findings).toEqual([]);
});

test.each(['first-line', 'with-lines'])('the stored baseline %s accepts what it did', async (name) => {
  const baseline = await readBaseline(join(packagePath('fixtures/stored/scan'), `${name}.json`));
  const files = { 'src/server.js': VULNERABLE_SERVER };
  expect((await scanOf(files)).findings).not.toEqual([]);
  expect((await scanOf(files, { baseline })).findings).toEqual([]);
});
