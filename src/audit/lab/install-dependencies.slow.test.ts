import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { gitRepository, scratch } from '../../testing/index.js';
import { runStaticController } from '../controllers/static-controller.js';
import { AuditSession, type SessionOptions } from '../session.js';
import { outcomes, versions } from '../testing/index.js';

const property = 'Only the owner is admitted.';

/** A history of two commits, made on the first of June 2021. */
function history(name: string, source: string, files: object, tests: object) {
  vi.stubEnv('GIT_COMMITTER_DATE', '2021-06-01T12:00:00Z');
  onTestFinished(() => void vi.unstubAllEnvs());
  const [before, after] = versions(source);
  const { dir, commits } = gitRepository({ ...files, [name]: before }, { ...tests, [name]: after });
  return async (options: SessionOptions & { source?: { offline: boolean }; downloads?: 'refused' } = {}) => {
    const session = await AuditSession.create(scratch(), { repo: dir, fix: commits[1] as string }, options);
    await runStaticController(session, { property });
    return session;
  };
}

/** It has `owner`, whose later release names another owner. */
async function npmRegistry() {
  const routes = new Map();
  const state = { requests: 0, down: false };
  const server = createServer((request, response) => {
    state.requests++;
    response.writeHead(state.down ? 503 : routes.has(request.url) ? 200 : 404);
    response.end(routes.get(request.url));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${server.address().port}`;
  const time = { '1.0.0': '2020-01-01T00:00:00Z', '1.1.0': '2022-01-01T00:00:00Z' };
  const listed = {};
  for (const [version, owner] of Object.entries({ '1.0.0': 'ann', '1.1.0': 'guest' })) {
    const manifest = { name: 'owner', version };
    const dir = scratch({
      'package/package.json': JSON.stringify(manifest),
      'package/index.js': `module.exports = '${owner}';`,
    });
    routes.set(`/${version}.tgz`, execFileSync('tar', ['-czf', '-', '-C', dir, 'package']));
    listed[version] = { ...manifest, dist: { tarball: `${url}/${version}.tgz` } };
  }
  routes.set(
    '/owner',
    JSON.stringify({ name: 'owner', versions: listed, time, 'dist-tags': { latest: '1.1.0' } }),
  );
  vi.stubEnv('npm_config_registry', url);
  vi.stubEnv('npm_config_fetch_retries', '0');
  return state;
}

test('a script gets its packages as of the fix, once, and an outage is no result', async () => {
  const registry = await npmRegistry();
  const audit = history(
    'door.mjs',
    "import owner from 'owner';\nexport function admits(user) {\n  return «user !== ''|user === owner»;\n}\n",
    { 'package.json': JSON.stringify({ dependencies: { owner: '^1.0.0' } }) },
    {
      'test/door.mjs':
        "import assert from 'assert';\nimport { admits } from '../door.mjs';\nassert(!admits('guest'));\n",
    },
  );
  expect(outcomes(await audit({ source: { offline: true } }))).toEqual({ admits: 'not_measured' });
  await expect(audit({ downloads: 'refused' })).rejects.toThrow('--allow-setup');
  expect(registry.requests).toBe(0);

  registry.down = true;
  const failure = await audit().catch((error) => error.message);
  expect(failure).toMatch(/could not be downloaded/);
  expect(failure).not.toContain('127.0.0.1');

  registry.down = false;
  expect(outcomes(await audit())).toEqual({ admits: 'confirmed' });
  registry.down = true;
  expect(outcomes(await audit())).toEqual({ admits: 'confirmed' });
});

test('a Python project gets the versions that its lock file names, and runs its own code on each side', async () => {
  const audit = history(
    'lib/door.py',
    'import idna\ndef admits(user):\n    return «bool(user)|user == idna.__version__»\n',
    {
      'setup.py':
        "import setuptools\nsetuptools.setup(name='door', py_modules=['door'], package_dir={'': 'lib'}, install_requires=['idna'])\n",
      'poetry.lock': '[[package]]\nname = "idna"\nversion = "3.1"\n',
    },
    {
      'tests/test_door.py':
        'import door\ndef test_door():\n    assert door.admits("3.1") and not door.admits("guest")\n',
    },
  );
  expect(outcomes(await audit())).toEqual({ admits: 'confirmed' });
});
