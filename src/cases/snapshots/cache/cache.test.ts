import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, readlinkSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { cacheDir } from '../../../host/index.js';
import { cli, scratch, writeFiles } from '../../../testing/index.js';
import {
  applyCacheLimit,
  cacheInfo,
  formatSize,
  keepSnapshot,
  openSnapshots,
  parseSize,
  pruneCache,
  whileUsingCache,
} from '../../index.js';
import { caseFile, zipFile } from '../../testing/index.js';
import { claimCache, narrowClaim, releaseCache } from './claims.js';

const MIB = 2 ** 20;
const mebibyte = () => randomBytes(MIB / 2).toString('hex');

beforeEach(() => vi.stubEnv('VULNTRIAL_CACHE', scratch()));
afterEach(() => {
  releaseCache();
  vi.unstubAllEnvs();
  vi.useRealTimers();
});

/** Three snapshots of 2 MiB that share half of it, last used three, two and one days ago. */
async function threeSnapshots() {
  const common = mebibyte();
  const made = [];
  for (const days of [3, 2, 1]) {
    const source = { type: 'zip', path: await zipFile({ common, own: mebibyte(), link: { link: 'own' } }) };
    const snapshot = await openSnapshots().get(source);
    const then = new Date(Date.now() - days * 86_400_000);
    utimesSync(dirname(snapshot.dir), then, then);
    made.push({ ...snapshot, source });
  }
  releaseCache();
  return made;
}

const present = (snapshots) => snapshots.map(({ dir }) => existsSync(dir));

test('the size counts a hard-linked file once, as du does', async () => {
  await threeSnapshots();
  const { bytes, snapshots } = (await cli(['cache', 'info', '--json'])).json();
  const du = Number.parseInt(execFileSync('du', ['-sk', cacheDir()], { encoding: 'utf8' }), 10) * 1024;
  expect(snapshots).toBe(3);
  expect(bytes).toBeGreaterThanOrEqual(4 * MIB);
  expect(du - bytes).toBeGreaterThanOrEqual(0);
  expect(du - bytes).toBeLessThan(0.1 * MIB);
});

test('pruning takes the least recently used, and no more than it must', async () => {
  const all = await threeSnapshots();
  await openSnapshots().get(all[0].source);
  releaseCache();
  const pruning = (await cli(['cache', 'prune', '--max-size', '3.5MiB', '--json'])).json();
  expect(present(all)).toEqual([true, false, true]);
  expect(pruning.bytes_after).toBe((await cacheInfo()).bytes);
  expect(pruning.bytes_after).toBeLessThan(3.5 * MIB);
  expect(readdirSync(cacheDir('sources'))).toHaveLength(2);

  const snapshots = openSnapshots();
  expect(readlinkSync(join(await snapshots.plainCopy(all[2]), 'link'))).toBe('own');
  expect(await snapshots.get(all[1].source)).toMatchObject({ digest: all[1].digest });
  expect(readFileSync(join(all[1].dir, 'own'))).toHaveLength(MIB);
});

test('another process prunes nothing that this one uses, and nothing that is not ours', async () => {
  const all = await threeSnapshots();
  const built = `environments/${'a'.repeat(32)}/environment.json`;
  const strangers = ['notes.txt', 'repositories/my-project/file', 'blobs/mine/file'];
  writeFiles(cacheDir(), Object.fromEntries([built, ...strangers].map((path) => [path, 'x'])));
  await openSnapshots().get(all[0].source);
  expect((await cli(['cache', 'prune', '--all', '--json'])).json()).toMatchObject({ spared: 2 });
  expect(present(all)).toEqual([true, false, false]);
  expect(existsSync(cacheDir(built))).toBe(true);

  releaseCache();
  await cli(['cache', 'prune', '--all']);
  expect([...present(all), existsSync(cacheDir(built))]).toEqual([false, false, false, false]);
  expect((await cacheInfo()).bytes).toBeLessThan(0.1 * MIB);
  expect(strangers.filter((path) => existsSync(cacheDir(path)))).toEqual(strangers);
});

test("a killed process's claim is void", async () => {
  const all = await threeSnapshots();
  await claimCache();
  const [own] = readdirSync(cacheDir('claims/using'));
  releaseCache();
  const dead = execFileSync('sh', ['-c', 'echo $$'], { encoding: 'utf8' }).trim();
  writeFiles(cacheDir('claims/using'), { [own.replace(/\d+$/, dead)]: '0' });
  await pruneCache(0);
  expect(present(all)).toEqual([false, false, false]);
});

test('a long run lets go of the snapshots of finished trials, and keeps those of running ones', async () => {
  const all = await threeSnapshots();
  vi.useFakeTimers({ toFake: ['Date'] });
  await whileUsingCache(() => keepSnapshot(all[0].digest));
  vi.advanceTimersByTime(10_000);
  await whileUsingCache(async () => {
    await keepSnapshot(all[1].digest);
    vi.advanceTimersByTime(10_000);
    narrowClaim();
    await pruneCache(0);
  });
  expect(present(all)).toEqual([false, true, false]);
});

test('a command applies the limit when it ends, and refuses one that is no size before it begins', async () => {
  const all = await threeSnapshots();
  const file = caseFile({
    id: 'c',
    cwe: ['CWE-22'],
    vulnerable_zip: all[0].source.path,
    fixed_zip: all[0].source.path,
  });
  const fetch = (limit) => cli(['cases', 'fetch', file], { env: { VULNTRIAL_CACHE_LIMIT: limit } });
  expect(await fetch('lots')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('VULNTRIAL_CACHE_LIMIT'),
  });
  expect(await fetch('3M')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('The cache was pruned'),
  });
  expect(present(all)).toEqual([true, false, false]);
});

test('a cache that is far from its limit is not walked again', async () => {
  await threeSnapshots();
  vi.stubEnv('VULNTRIAL_CACHE_LIMIT', '2GiB');
  await applyCacheLimit();
  expect(await applyCacheLimit()).toBeUndefined();
  vi.stubEnv('VULNTRIAL_CACHE_LIMIT', '1MiB');
  expect((await applyCacheLimit()).removed).toHaveLength(3);
});

test('sizes are read as du writes them, and as we print them', () => {
  expect(['0', '12b', '1k', '1 KB', '1.5MiB', '2G'].map((text) => parseSize(text, 'size'))).toEqual([
    0,
    12,
    1024,
    1000,
    1.5 * MIB,
    2 ** 31,
  ]);
  for (const text of ['', '-1', '1e3', 'G', '1ib', '1,5G'])
    expect(() => parseSize(text, 'size')).toThrow('not a size');
  fc.assert(
    fc.property(
      fc.maxSafeNat(),
      (bytes) => Math.abs(parseSize(formatSize(bytes), 'size') - bytes) <= 0.05 * bytes,
    ),
  );
});
