import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { loadCases, withAuditedLabels } from '../cases/index.js';
import { caseFile, zipFile } from '../cases/testing/index.js';
import { cli, commit, scratch } from '../testing/index.js';
import { runAudit } from './index.js';
import { DOOR, versions } from './testing/index.js';
import { planAudit } from './track.js';

const PROPERTY = ['--property', DOOR.property];
const [before, after] = versions(`function admits(user) {
  return «Boolean(user)|user === 'owner'»;
}
module.exports = { admits };
`);
const vulnerable = { 'package/door.js': before };
const fixed = {
  'package/door.js': after,
  'package/test/door.js': "require('node:assert').ok(!require('../door.js').admits('guest'));\n",
};
const RECIPE = [...PROPERTY, '--run', 'node test/door.js', '--timeout', '30'];

async function audit(args: string[], env = {}) {
  const out = join(scratch(), 'out');
  const done = await cli(['audit', 'run', ...args, '--out', out, '--json'], { env });
  expect(done.code, done.stderr).toBe(0);
  return { out, instances: done.json().instances };
}

async function expectToStandAlone(out: string) {
  const env = { VULNTRIAL_CACHE: scratch() };
  for (const command of ['verify', 'replay']) {
    const done = await cli(['audit', command, out], { env });
    expect(done.code, done.stdout + done.stderr).toBe(0);
  }
}

async function auditedFiles(cases: string, out: string) {
  const labelled = await withAuditedLabels(await loadCases(cases), [join(out, 'outcomes.jsonl')]);
  return labelled.map((item) => item.auditedFiles);
}

test('two zips are audited, and the evidence verifies and replays without them', async () => {
  const zips = { vulnerable_zip: await zipFile(vulnerable), fixed_zip: await zipFile(fixed) };
  const cases = caseFile({ id: 'other', cwe: 'CWE-863', ...zips }, { id: 'door', cwe: 'CWE-863', ...zips });
  const { out, instances } = await audit(['--cases', cases, '--case', 'door', ...RECIPE]);
  expect(instances).toMatchObject([{ instance: 'door:door.js:admits', outcome: 'confirmed' }]);
  expect(await auditedFiles(cases, out)).toEqual([undefined, ['door.js']]);
  for (const path of Object.values(zips)) rmSync(path);
  await expectToStandAlone(out);
  const witness = join(out, instances[0].evidence, 'witness.json');
  expect((await cli(['repair', 'forge', '--witness', witness])).stderr).toContain('comes from two zips');
});

test('two releases are audited, and the evidence verifies and replays without the registry', async () => {
  const routes = new Map();
  const server = createServer((request, response) => {
    response.writeHead(routes.has(request.url) ? 200 : 404, { 'content-type': 'application/json' });
    response.end(routes.get(request.url) ?? '{}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${server.address().port}`;
  const listed = {};
  for (const [version, files] of Object.entries({ '1.0.0': vulnerable, '1.0.1': fixed })) {
    const manifest = { name: 'door', version };
    const dir = scratch({ ...files, 'package/package.json': JSON.stringify(manifest) });
    routes.set(`/${version}.tgz`, execFileSync('tar', ['-czf', '-', '-C', dir, 'package']));
    listed[version] = { ...manifest, dist: { tarball: `${url}/${version}.tgz` } };
  }
  routes.set('/door', JSON.stringify({ name: 'door', versions: listed }));

  const env = { npm_config_registry: url, npm_config_cache: scratch() };
  const releases = ['--package', 'npm:door', '--versions', '1.0.0', '1.0.1'];
  const { out, instances } = await audit([...releases, ...RECIPE], env);
  expect(instances).toMatchObject([{ repo: 'npm:door', fix_sha: '1.0.1', outcome: 'confirmed' }]);
  routes.clear();
  await expectToStandAlone(out);

  const witness = JSON.parse(readFileSync(join(out, instances[0].evidence, 'witness.json'), 'utf8'));
  expect(witness).toMatchObject({ source: 'release', parent_sha: '1.0.0', fix_sha: '1.0.1' });
  const line = (id, fixed_version) => ({
    id,
    cwe: [],
    package: { registry: 'npm', name: 'door' },
    vulnerable_version: '1.0.0',
    fixed_version,
  });
  const cases = caseFile(line('same', '1.0.1'), line('later', '1.0.2'));
  expect(await auditedFiles(cases, out)).toEqual([['door.js'], undefined]);
});

test('a case may span several commits, and resumes after it has moved within its file', async () => {
  const { dir, commits } = DOOR.repository();
  const last = commit(dir, { 'README.md': 'Fixed.\n' });
  const line = {
    id: 'CVE-2020-0001',
    cwe: 'CWE-863',
    repo: dir,
    vulnerable_sha: commits[0],
    fixed_sha: 'main',
  };
  const options = { outDir: join(scratch(), 'out'), static: { property: DOOR.property, timeoutSeconds: 30 } };
  const first = await runAudit({ ...options, cases: await loadCases(caseFile(line)) });
  const admits = first.instances.find((one) => one.function === 'admits');
  expect(admits).toMatchObject({ outcome: 'confirmed', fix_sha: last });
  const witness = JSON.parse(readFileSync(join(options.outDir, admits.evidence, 'witness.json'), 'utf8'));
  expect(witness).toMatchObject({ parent_sha: commits[0], cve: 'CVE-2020-0001', cwe: ['CWE-863'] });

  const again = await runAudit({ ...options, cases: await loadCases(caseFile('', line)) });
  expect(again.outcome).toMatchObject({ planned: 1, kept: 1 });
});

test("a commit's trial keeps the key that stored runs have", () => {
  const request = { repo: 'https://example.org/acme/door', fix: 'a'.repeat(40) };
  const [trial] = planAudit([request], ['static'], { static: {} }).trials;
  expect(trial.key).toEqual({
    case: 'acme/door@aaaaaaaaaaaa',
    agent: 'static',
    variant: '4fcf001e',
    repeat: 1,
  });
});

test.each([
  [['--package', 'npm:door'], 'Write --package REGISTRY:NAME --versions'],
  [
    ['--instances', 'a.jsonl', '--package', 'npm:door', '--versions', '1.0.0', '1.0.1'],
    'or cases, or a package',
  ],
  [['--instances', 'a.jsonl', '--case', 'door'], 'go with --cases'],
])('%j is refused', async (args, message) => {
  const done = await cli(['audit', 'run', ...args, '--out', join(scratch(), 'out')]);
  expect([done.code, done.stderr]).toEqual([2, expect.stringContaining(message)]);
});
