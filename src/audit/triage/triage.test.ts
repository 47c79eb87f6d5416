import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli, gitRepository, scratch } from '../../testing/index.js';
import { triageAudit } from '../index.js';
import { versions } from '../testing/index.js';
import { buildSystemOf } from './build-system.js';

const [before, after] = versions('int put(int n) {\n«|  if (n > 8) return -1;\n»  return n;\n}\n');

function line(instance, [old, fix], file = 'lib.c') {
  const { dir, commits } = gitRepository({ [file]: before, ...old }, { [file]: after, ...fix });
  return { instance, repo: dir, fix_sha: commits[1], file, function: 'put' };
}

test('instances are sorted, a lost commit stops nothing, and no tree is written', async () => {
  const tested = line('tested', [{ 'CMakeLists.txt': '' }, { 'tests/long.bin': 'x' }]);
  const lines = [
    tested,
    line('noted', [{ Makefile: '', 'tests/old.c': '', NEWS: 'a' }, { NEWS: 'b' }]),
    line('bare', [{}, {}]),
    line('kernel', [{ Kbuild: '', Makefile: '' }, {}], 'fs/lib.c'),
    { ...tested, instance: 'lost', fix_sha: 'f'.repeat(40) },
  ];
  const cwd = scratch({ 'all.jsonl': lines.map((one) => JSON.stringify(one)).join('\n') });
  const env = { VULNTRIAL_CACHE: scratch() };
  const { instances, groups, estimate } = (
    await cli(['audit', 'triage', 'all.jsonl', '--json'], { cwd, env })
  ).json();
  expect(Object.fromEntries(instances.map((one) => [one.instance, one]))).toMatchObject({
    tested: { language: 'c', build: 'cmake', tests: 'commit', kernel: false, barrier: null },
    noted: { build: 'make', tests: 'project' },
    bare: { build: null, tests: 'none' },
    kernel: { build: 'kbuild', kernel: true },
    lost: { tests: null, barrier: expect.stringContaining('unknown commit') },
  });
  expect(groups).toHaveLength(5);
  expect(estimate.commits).toBe(instances.filter(({ barrier }) => barrier === null).length);
  expect(['snapshots', 'blobs'].filter((name) => existsSync(join(env.VULNTRIAL_CACHE, name)))).toEqual([]);
  expect((await cli(['audit', 'triage', 'all.jsonl'], { cwd, env })).stdout).toMatch(
    /1 × the hist.*Time: .*Basis: /s,
  );
});

test('source that two commits have in common is counted once', async () => {
  const bulk = { 'big.txt': 'x'.repeat(10_000_000) };
  const diskOf = async (...lines) => {
    const dir = scratch({ 'all.jsonl': lines.map((one) => JSON.stringify(one)).join('\n') });
    return (await triageAudit({ instances: join(dir, 'all.jsonl') })).estimate.disk_bytes;
  };
  const [first, second] = [line('a', [bulk, {}]), line('b', [bulk, {}], 'other.c')];
  const alone = await diskOf(first);
  expect(alone).toBeGreaterThan(1_000_000);
  expect(await diskOf(first, second)).toBeLessThan(alone * 1.2);
});

test.each([
  ['src/a.c', ['src/Makefile', 'configure.ac'], 'autotools'],
  ['lib/a.c', ['other/CMakeLists.txt', 'lib/meson.build'], 'meson'],
  ['a.c', ['build/cmake/CMakeLists.txt'], 'cmake'],
  ['a.go', ['Makefile', 'go.mod'], 'go'],
  ['a.rb', ['Makefile'], null],
])('the build of %s among %j is %s', (file, paths, system) => {
  expect(buildSystemOf(file, paths)).toBe(system);
});
