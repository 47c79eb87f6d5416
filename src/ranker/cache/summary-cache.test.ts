import { readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratch } from '../../testing/index.js';
import { SummaryCache } from './summary-cache.js';

const summaries = (...keys: string[]) =>
  new Map(keys.map((key, at) => [key, Int32Array.of(key.length, -at, 7)]));

it('gives back what was asked for, from several packs', async () => {
  const dir = scratch();
  await new SummaryCache(dir).write(summaries('a', 'bb'));
  await new SummaryCache(dir).write(summaries('ccc'));
  expect(await new SummaryCache(dir).read(['a', 'ccc', 'new'])).toEqual(
    new Map([...summaries('a'), ...summaries('ccc')]),
  );
});

it('takes a pack that is cut short or altered at any byte for a miss', async () => {
  const dir = scratch();
  const cache = new SummaryCache(dir);
  await cache.write(summaries('a', 'bb'));
  const path = join(dir, readdirSync(dir)[0] as string);
  const whole = readFileSync(path);
  for (let at = 0; at < whole.length; at++) {
    for (const damaged of [
      whole.subarray(0, at),
      whole.map((byte, place) => (place === at ? byte ^ 1 : byte)),
    ]) {
      writeFileSync(path, damaged);
      expect(await cache.read(['a', 'bb']), `byte ${at}`).toEqual(new Map());
    }
  }
  expect(readdirSync(dir)).toEqual([]);
});

it('drops the pack that has gone unused for longest', async () => {
  const dir = scratch();
  const cache = new SummaryCache(dir, 2);
  await cache.write(summaries('used'));
  await cache.write(summaries('idle'));
  for (const name of readdirSync(dir)) utimesSync(join(dir, name), 1000, 1000);
  await cache.read(['used']);
  await cache.write(summaries('new'));
  expect([...(await cache.read(['used', 'idle', 'new'])).keys()].sort()).toEqual(['new', 'used']);
});

it('does without a folder that cannot be made', async () => {
  const cache = new SummaryCache(join(scratch({ file: '' }), 'file', 'features'));
  await cache.write(summaries('a'));
  expect(await cache.read(['a'])).toEqual(new Map());
});
