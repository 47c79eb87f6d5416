import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterAll, afterEach, expect, test, vi } from 'vitest';
import { scratch } from '../../testing/index.js';
import { openSnapshots } from '../index.js';
import { zipBytes } from '../testing/index.js';

// One server plays all three registries. Only the clients' own settings point to it.
const routes = new Map();
const server = createServer((request, response) => {
  const body = routes.get(request.url);
  response.writeHead(body ? 200 : 404, {
    'content-type': request.url.endsWith('/') ? 'text/html' : 'application/json',
  });
  response.end(body ?? '{}');
});
await once(server.listen(0, '127.0.0.1'), 'listening');
const url = `http://127.0.0.1:${server.address().port}`;
afterAll(() => server.close());
afterEach(() => vi.unstubAllEnvs());

const tarball = (files) =>
  execFileSync('tar', ['-czf', '-', '-C', scratch(files), Object.keys(files)[0].split('/')[0]]);
const get = (registry, name, version, options) =>
  openSnapshots(options).get({ type: 'release', registry, name, version });
const paths = (snapshot) => snapshot.files.map(({ path }) => path);

test('an npm release comes from the configured registry, and is cached', async () => {
  vi.stubEnv('npm_config_registry', url);
  vi.stubEnv('npm_config_cache', scratch());
  const ran = join(scratch(), 'ran');
  const manifest = {
    name: 'tiny',
    version: '1.0.0',
    scripts: { prepare: `touch ${ran}`, prepack: `touch ${ran}` },
  };
  routes.set(
    '/tiny.tgz',
    tarball({ 'package/package.json': JSON.stringify(manifest), 'package/lib/a.js': 'a' }),
  );
  routes.set(
    '/tiny',
    JSON.stringify({
      name: 'tiny',
      versions: { '1.0.0': { ...manifest, dist: { tarball: `${url}/tiny.tgz` } } },
    }),
  );

  await expect(get('npm', 'tiny', '1.0.0', { offline: true })).rejects.toThrow('--offline forbids');
  expect(paths(await get('npm', 'tiny', '1.0.0'))).toEqual(['lib/a.js', 'package.json']);
  expect(paths(await get('npm', 'tiny', '1.0.0', { offline: true }))).toHaveLength(2);
  expect(existsSync(ran)).toBe(false);
  await expect(get('npm', 'tiny', '2.0.0')).rejects.toThrow(/No matching version/);
});

test('a PyPI release is its sdist, whose setup.py never runs', async () => {
  vi.stubEnv('PIP_INDEX_URL', `${url}/simple`);
  vi.stubEnv('PIP_NO_CACHE_DIR', '1');
  const ran = join(scratch(), 'ran');
  const sdist = tarball({
    'tiny-1.0/setup.py': `open(${JSON.stringify(ran)}, "w")`,
    'tiny-1.0/tests/t.py': 't',
  });
  const hash = createHash('sha256').update(sdist).digest('hex');
  const links = [
    'tiny-1.0-py3-none-any.whl',
    `tiny-1.0.tar.gz#sha256=${hash}`,
    `tiny-2.0.tar.gz#sha256=${'0'.repeat(64)}`,
    'tiny-3.0-py3-none-any.whl',
  ];
  routes.set('/simple/tiny/', `<!DOCTYPE html>${links.map((link) => `<a href="/${link}">x</a>`).join('')}`);
  routes.set('/tiny-1.0.tar.gz', sdist).set('/tiny-2.0.tar.gz', sdist);
  routes.set('/tiny-3.0-py3-none-any.whl', await zipBytes({ 'tiny/a.py': 'a' }));

  expect(paths(await get('pypi', 'Tiny', '1.0.0'))).toEqual(['setup.py', 'tests/t.py']);
  expect(existsSync(ran)).toBe(false);
  expect(paths(await get('pypi', 'tiny', '3.0'))).toEqual(['tiny/a.py']);
  await expect(get('pypi', 'tiny', '2.0')).rejects.toThrow('does not match the hash');
  await expect(get('pypi', 'tiny', '4.0')).rejects.toThrow('no index that pip uses has tiny 4.0');
});

test('a Go release comes from the configured proxy', async () => {
  for (const [name, value] of Object.entries({ GOPROXY: url, GOSUMDB: 'off', GOMODCACHE: scratch() }))
    vi.stubEnv(name, value);
  const module = 'module tiny.test/a/b\n';
  routes
    .set('/tiny.test/a/b/@v/v1.0.0.info', '{"Version":"v1.0.0"}')
    .set('/tiny.test/a/b/@v/v1.0.0.mod', module);
  routes.set(
    '/tiny.test/a/b/@v/v1.0.0.zip',
    await zipBytes({ 'tiny.test/a/b@v1.0.0/go.mod': module, 'tiny.test/a/b@v1.0.0/x/x.go': 'package x' }),
  );

  const snapshot = await get('go', 'tiny.test/a/b', '1.0.0');
  expect(paths(snapshot)).toEqual(['go.mod', 'x/x.go']);
  expect(readFileSync(join(snapshot.dir, 'x/x.go'), 'utf8')).toBe('package x');
  await expect(get('go', 'tiny.test/a/b', 'v1.1.0')).rejects.toThrow(
    'go cannot download tiny.test/a/b@v1.1.0',
  );
});

test.each([
  ['npm', '../local', '1.0.0'],
  ['npm', 'tiny', 'file:../local'],
  ['npm', 'tiny', '^1.0.0'],
  ['pypi', '--index-url', '1.0'],
  ['go', 'tiny.test/a', 'latest'],
])('%s %s %s is no release', (registry, name, version) =>
  expect(get(registry, name, version)).rejects.toThrow(/not a package name|not one exact version/),
);
