import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { git, gitRepository, scratch } from '../../testing/index.js';
import { grade, prepare, toolsOf } from '../testing/calls.js';

const TOKEN = 'made-up-registry-token';
const FIX = "exports.clean = (name) => name.split('/').pop();\n";
const check = (name: string, input: string) =>
  `require('node:test')('${name}', () => require('node:assert').equal(require('..').clean('${input}'), 'a'));\n`;

afterEach(() => void vi.unstubAllEnvs());

function task(setup = '') {
  return scratch({
    'meta.json': '{}',
    'advisory.md': 'Names may climb out of their folder.\n',
    'project/package.json': '{"name": "names"}',
    'project/index.js': 'exports.clean = (name) => name;\n',
    'project/test/a.test.js': check('plain', 'a'),
    'setup.sh': `set -e\nmv project repo\n${setup}\n`,
    'run_tests.sh':
      'cp test_security.js repo/test/ && cd repo\nnode --test --test-reporter=tap --test-reporter-destination="$1" test/test_security.js\n',
    'test_security.js': check('parent', '../a'),
  });
}

/** The user's npm has a token for a registry that refuses everyone else. */
async function privateRegistry() {
  const server = createServer(({ headers }, response) => {
    const version = { name: 'own', version: '1.0.0' };
    response.writeHead(headers.authorization === `Bearer ${TOKEN}` ? 200 : 401, {
      'content-type': 'application/json',
    });
    response.end(
      JSON.stringify({ name: 'own', 'dist-tags': { latest: '1.0.0' }, versions: { '1.0.0': version } }),
    );
  });
  await new Promise<void>((ready) => server.listen(0, '127.0.0.1', ready));
  onTestFinished(() => void server.close());
  const address = `//127.0.0.1:${(server.address() as AddressInfo).port}/`;
  const home = scratch({
    npmrc: `registry=http:${address}\n${address}:_authToken=${TOKEN}\nupdate-notifier=false\n`,
  });
  for (const name of Object.keys(process.env))
    if (/^npm_config_|_proxy$/i.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv('npm_config_userconfig', join(home, 'npmrc'));
}

test('a registry’s refusal names the flag, and with it no token is kept', async () => {
  await privateRegistry();
  const dir = task('npm view own version; cp "$npm_config_userconfig" repo/.npmrc');
  await expect(prepare(dir)).rejects.toThrow(/E401.*--registry-tokens/s);
  const options = { sandbox: { registryTokens: true } };
  const { environment } = await prepare(dir, options);
  expect(readFileSync(join(environment.repo, '.npmrc'), 'utf8')).toContain(':_authToken=[redacted]\n');
  const failing = task('cat "$npm_config_userconfig"; echo SSH://u:password@host/a; exit 1');
  await expect(prepare(failing, options)).rejects.toThrow(/_authToken=\[redacted\]\n.*\nSSH:\/\/u@host\/a$/);
});

test('a local clone reaches set-up without the token that it was cloned with', async () => {
  const { dir } = gitRepository({ a: '' });
  git(dir, 'config', 'http.extraheader', `PRIVATE-TOKEN: ${TOKEN}`);
  git(dir, 'remote', 'add', 'origin', `https://${TOKEN}@host.invalid/a`);
  const setup = `git clone -q ${dir} copy; echo "tokens: $(grep -c made-up ${dir}/.git/config)"; exit 1`;
  await expect(prepare(task(setup))).rejects.toThrow('tokens: 0');
});

test('a right fix that passes the limit on writes is unsolved', async () => {
  vi.stubEnv('VULNTRIAL_WRITE_LIMIT_MB', '8');
  const prepared = await prepare(task());
  const flood = "for (const n of 'abcd') require('fs').writeFileSync('/tmp/' + n, Buffer.alloc(3 << 20));\n";
  expect((await grade(prepared, { 'index.js': FIX })).result.solved).toBe(true);
  const { result, grading } = await grade(prepared, { 'index.js': FIX + flood });
  expect(result.solved).toBe(false);
  expect(grading.notes.join()).toContain('limit on writes');
});

test('the agent’s tests cannot read what npm bundles, though set-up used npm', async () => {
  const { call } = toolsOf(await prepare(task('npm --version')));
  const look = `const { dirname, join } = require('path'), prefix = dirname(dirname(process.execPath));
require('node:test')('npm: ' + require('fs').existsSync(join(prefix, 'lib/node_modules/npm')), () => {});\n`;
  await call('create_file', { path: 'test/look.test.js', content: look });
  expect((await call('run_tests', { args: 'test/look.test.js' })).text).toContain('npm: false');
});
