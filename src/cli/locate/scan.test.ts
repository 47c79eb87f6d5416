import { readFileSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';
import { describe, expect, test } from 'vitest';
import { startModelServer } from '../../agents/testing/model-server.js';
import { FILLER, submit, terminal, VULNERABLE_SERVER } from '../../locate/testing/index.js';
import { readWorkingTree } from '../../scan/working-tree.js';
import { cli, commit, git, gitRepository, scratch, writeFiles } from '../../testing/index.js';

const PROJECT = { 'src/server.js': VULNERABLE_SERVER, ...FILLER };
const scan = (dir, ...flags) => cli(['scan', dir, '--cwe', 'CWE-22', '--top', '1', ...flags]);
const findings = async (dir, ...flags) => (await scan(dir, '--format', 'json', ...flags)).json().findings;

test('names the file and line, as a place to review', async () => {
  const dir = scratch({
    ...PROJECT,
    'src/server.js': VULNERABLE_SERVER.replaceAll(';\n', '; // \u001b[2J\r\n'),
  });
  expect(await findings(dir)).toMatchObject([
    { path: 'src/server.js', cwe: 'CWE-22', lines: expect.arrayContaining([5]) },
  ]);
  const { code, stdout } = await scan(dir);
  expect(code).toBe(0);
  expect(stdout).toContain("5 | const file = path.join('/srv/files', req.query.name); // \\u001b[2J\n");
  expect(stdout).toContain('file access: path.join;');
  expect(stdout).toContain('not proven vulnerabilities');
  expect((await scan(dir, '--fail-on-findings')).code).toBe(1);
  expect((await scan(scratch({ 'README.md': '' }), '--fail-on-findings')).code).toBe(0);
});

test('scopes ask about several weaknesses, best finding first', async () => {
  const dir = scratch(PROJECT);
  const reports = await Promise.all(
    [['--scope', 'top25'], ['--scope', 'owasp'], []].map(async (flags) =>
      (await cli(['scan', dir, '--json', ...flags])).json(),
    ),
  );
  const [top25, owasp, auto] = reports.map(({ cwes }) => cwes);
  expect([top25.length, owasp.length, auto.includes('CWE-1321'), auto.includes('CWE-416')]).toEqual([
    25,
    10,
    true,
    false,
  ]);
  const scores = reports[0].findings.map(({ score }) => score);
  expect(scores).toEqual(scores.toSorted((a, b) => b - a));
  expect(reports[0].findings).toContainEqual(
    expect.objectContaining({ path: 'src/server.js', cwe: 'CWE-22' }),
  );
});

test('a scope reports only files with a sink; a weakness that is named gets its likeliest file anyway', async () => {
  const dir = scratch(PROJECT);
  const cwesOf = async (...flags) =>
    (await cli(['scan', dir, '--json', ...flags])).json().findings.map(({ cwe }) => cwe);
  const scoped = await cwesOf('--scope', 'top25');
  expect(scoped).toContain('CWE-22');
  expect(scoped).not.toContain('CWE-89');
  expect(await cwesOf('--scope', 'top25', '--cwe', '89')).toContain('CWE-89');
});

test('weaknesses with the same places are printed together', async () => {
  const { stdout } = await cli(['scan', scratch(PROJECT), '--cwe', 'CWE-22,CWE-23', '--top', '1']);
  expect(stdout).toMatch(/^CWE-2[23] .*\nCWE-2[23] .*\n {2}src\/server\.js:/);
  expect(stdout.match(/src\/server\.js/g)).toHaveLength(1);
});

test('SARIF fits its schema, with paths from the top of the repository', async () => {
  const schema = createRequire(import.meta.url)('@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json');
  const validate = addFormats(
    new Ajv({ strict: false, unicodeRegExp: false, validateSchema: false }),
  ).compile({ ...schema, id: undefined, $schema: undefined });
  const { dir } = gitRepository({ 'app/a b#[1].js': VULNERABLE_SERVER });
  const log = (await scan(join(dir, 'app'), '--format', 'sarif')).json();
  expect([validate(log), validate.errors]).toEqual([true, null]);
  const [{ locations, partialFingerprints }] = log.runs[0].results;
  expect(locations[0].physicalLocation).toMatchObject({
    artifactLocation: { uri: 'app/a%20b%23%5B1%5D.js' },
    region: { startLine: expect.toBeOneOf([5, 6]) },
  });
  expect(partialFingerprints['vulntrial/v1']).toBe((await findings(dir))[0].fingerprint);
  locations[0].physicalLocation.region.startLine = 0;
  expect(validate(log)).toBe(false);
});

test('a baseline accepts a finding until its line changes', async () => {
  const dir = scratch(PROJECT);
  const baseline = join(scratch(), 'accepted.json');
  await scan(dir, '--write-baseline', baseline);
  writeFiles(dir, { 'src/server.js': `// moved\n\n${VULNERABLE_SERVER.replaceAll('\n  ', '\r\n\t')}` });
  const accepted = await scan(dir, '--baseline', baseline, '--fail-on-findings', '--json');
  expect([accepted.code, accepted.json()]).toMatchObject([0, { findings: [], accepted: 1 }]);
  writeFiles(dir, { 'src/server.js': VULNERABLE_SERVER.replaceAll('file', 'target') });
  expect(
    (await scan(dir, '--baseline', baseline, '--write-baseline', baseline, '--fail-on-findings')).code,
  ).toBe(1);
  expect(JSON.parse(readFileSync(baseline, 'utf8')).findings).toHaveLength(2);
});

test('--since reports only what the branch changed', async () => {
  const { dir } = gitRepository(PROJECT);
  git(dir, 'branch', 'topic');
  commit(dir, { 'src/server.js': `${VULNERABLE_SERVER}// on main\n` });
  git(dir, 'checkout', '--quiet', 'topic');
  commit(dir, { 'src/colors.js': '' });
  expect(await findings(dir, '--since', 'main')).toEqual([]);
  writeFiles(dir, { 'src/server.js': null, 'src/new.js': VULNERABLE_SERVER });
  expect(await findings(dir, '--since', 'main')).toMatchObject([{ path: 'src/new.js' }]);
});

describe('ignored files', () => {
  const IGNORES = {
    '.gitignore': 'build/\n*.log\n!keep.log\n',
    'build/a.js': '',
    'a.log': '',
    'keep.log': '',
    'sub/.gitignore': '/local.js\r\n',
    'sub/local.js': '',
    'sub/b.js': '',
  };
  const KEPT = ['.gitignore', 'keep.log', 'sub/.gitignore', 'sub/b.js'];
  const listed = async (dir) => (await readWorkingTree(dir)).files.map(({ path }) => path);

  test('are left out, committed or not, in a repository or not', async () => {
    const { dir } = gitRepository(IGNORES);
    expect([await listed(dir), await listed(scratch(IGNORES))]).toEqual([KEPT, KEPT]);
    expect([
      await listed(join(dir, 'sub')),
      await listed(join(dir, 'build')),
      await listed(join(dir, 'a.log')),
    ]).toEqual([['.gitignore', 'b.js'], ['a.js'], ['a.log']]);
  });

  test('nested repositories are entered, and symlinks are not', async () => {
    const { dir } = gitRepository({ 'a.js': '' });
    git(dir, 'clone', '--quiet', gitRepository({ 'inner.js': '' }).dir, 'nested');
    symlinkSync(scratch({ 'outside.js': '' }), join(dir, 'link'));
    expect(await listed(dir)).toEqual(['a.js', 'nested/inner.js']);
    commit(dir);
    expect(await listed(dir)).toEqual(['a.js', 'nested/inner.js']);
    const withoutSubmodule = scratch();
    git(withoutSubmodule, 'clone', '--quiet', dir, '.');
    expect(await listed(withoutSubmodule)).toEqual(['a.js']);
  });

  test('never reach a model, nor do .git and key files', async () => {
    const key = `-----BEGIN RSA PRIVATE KEY-----\n${'HUSH'.repeat(16)}\n`;
    const secrets = {
      '.env.local': 'HUSH',
      'deploy/id_rsa': 'HUSH',
      'tls.key': 'HUSH',
      'src/fixture.js': key,
      'build/out.js': 'HUSH',
    };
    const { dir } = gitRepository({ ...PROJECT, ...secrets, '.gitignore': 'build\n', 'src/secrets.js': '' });
    const server = await startModelServer([
      terminal('find . -type f | sort; grep -r HU.H .'),
      submit('./src/server.js', 'invented.js'),
    ]);
    const { json, stderr } = await cli([
      'scan',
      dir,
      '--cwe',
      '22',
      '--json',
      '--assist',
      '--agent',
      'compatible:m',
      '--api-base',
      server.url,
    ]);
    expect(server.requests[1].replies[0].text.split('\n').slice(0, -1)).toEqual(
      [
        '.gitignore',
        'src/colors.js',
        'src/layout.js',
        'src/secrets.js',
        'src/server.js',
        'src/tables.js',
      ].map((path) => `./${path}`),
    );
    expect(JSON.stringify(server.requests)).not.toContain('HUSH');
    expect(json()).toMatchObject({
      findings: [{ path: 'src/server.js', score: 1 }],
      withheld: ['.env.local', 'deploy/id_rsa', 'src/fixture.js', 'tls.key'],
    });
    expect(stderr).toContain('CWE-22: the agent named invented.js, which is not a scanned file');
  });
});

test.each([[[]], [['--assist']]])('secrets are struck from what a model reads, with %j', async (flags) => {
  const token = ['ghp', 'HUSH0001x7Kq9ZtR2mWv5YbN8cLs3HdJ6fGa'].join('_');
  const dir = scratch({
    ...PROJECT,
    'src/server.js': VULNERABLE_SERVER.replace('req.query.name);', `req.query.name); // ${token}`),
    'config/database.yml': 'user: app\npassword: HUSH0002\n',
    'config/wide.ini': Buffer.from('\ufeffpassword=HUSH0003\r\n', 'utf16le'),
    'secrets/prod.json': '{"a":"HUSH0004"}',
  });
  const server = await startModelServer([
    terminal('grep -rn . src/server.js config secrets'),
    submit('src/server.js'),
  ]);
  const { stdout } = await scan(dir, '--agent', 'compatible:m', '--api-base', server.url, ...flags);
  expect(JSON.stringify(server.requests)).not.toContain('HUSH');
  expect(server.requests[1].replies[0].text).toMatch(/server\.js:5:.*req\.query\.name\); \/\/ \*{40}\n/);
  expect(server.requests[1].replies[0].text).toContain('wide.ini:1:password=********');
  expect(stdout).toContain('Withheld from the agent: secrets/prod.json.');
  expect(stdout).toContain('config/database.yml:2, config/wide.ini:1, src/server.js:5.');
  expect((await scan(dir, '--format', 'sarif')).stdout).not.toContain('HUSH');
});

test('an answer that names no scanned file is not a clean scan', async () => {
  const server = await startModelServer([submit('invented.js')]);
  const { code, stdout } = await scan(scratch(PROJECT), '--agent', 'compatible:m', '--api-base', server.url);
  expect([code, stdout]).toEqual([2, expect.stringContaining('its first was invented.js')]);
});

test('a weakness with no answer leaves the scan incomplete, and keeps the others', async () => {
  const server = await startModelServer(({ user }) =>
    user.includes('CWE-22') ? submit('src/server.js') : { text: 'Hm.' },
  );
  const { code, json } = await cli([
    'scan',
    scratch(PROJECT),
    '--cwe',
    '22,79',
    '--json',
    '--agent',
    'compatible:m',
    '--api-base',
    server.url,
  ]);
  expect([code, json()]).toMatchObject([2, { findings: [{ cwe: 'CWE-22' }], errors: [{ cwe: 'CWE-79' }] }]);
});

test.each([
  [['/no/such/place'], 'no such file or folder'],
  [['.', '--cwe', 'CWE-0'], 'Unknown CWE CWE-0'],
  [['.', '--since', 'nowhere'], '--since nowhere'],
  [['.', '--baseline', 'gone.json'], 'gone.json: no such file'],
  [['.', '--agent', 'baseline:oracle'], 'needs the labels'],
])('%j is refused', async (args, cause) => {
  const { code, json } = await cli(['scan', ...args, '--format', 'json']);
  expect([code, json().error]).toEqual([2, expect.stringContaining(cause)]);
});
