import { existsSync, readlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { scratch } from '../../testing/index.js';
import { openSnapshots, packSnapshot, receiveSnapshot } from '../index.js';
import { zipFile } from '../testing/index.js';

afterEach(() => vi.unstubAllEnvs());

async function packed(entries) {
  const snapshot = await openSnapshots().get({ type: 'zip', path: await zipFile({ top: '', ...entries }) });
  const bytes = Buffer.concat([...packSnapshot(snapshot)]);
  // From here on, another machine.
  vi.stubEnv('VULNTRIAL_CACHE', scratch());
  return { snapshot, bytes };
}

const receive = (digest, bytes) => receiveSnapshot(digest, async (path) => writeFileSync(path, bytes));

test('any tree arrives as it was, and is then cached', () =>
  fc.assert(
    fc.asyncProperty(
      fc.dictionary(fc.stringMatching(/^([ab é]{1,2}\/){0,2}[xy@]{1,2}$/), fc.string(), { maxKeys: 6 }),
      async (entries) => {
        const { snapshot, bytes } = await packed({ ...entries, link: { link: 'top' } });
        const arrived = await receive(snapshot.digest, bytes);
        expect(arrived.files).toEqual(snapshot.files);
        expect(readlinkSync(join(arrived.dir, 'link'))).toBe('top');
        expect(Buffer.concat([...packSnapshot(arrived)])).toEqual(bytes);
        expect(await receiveSnapshot(snapshot.digest, () => expect.unreachable())).toEqual(arrived);
      },
    ),
    { numRuns: 15 },
  ));

test('a changed byte or a cut anywhere is refused, and leaves no tree', async () => {
  const { snapshot, bytes } = await packed({ 'src/a.js': 'content' });
  await fc.assert(
    fc.asyncProperty(fc.nat(bytes.length - 1), fc.boolean(), async (at, cut) => {
      const damaged = cut
        ? bytes.subarray(0, at)
        : bytes.map((byte, index) => (index === at ? byte ^ 1 : byte));
      await expect(receive(snapshot.digest, damaged)).rejects.toMatchObject({ name: 'InputError' });
    }),
    { numRuns: 60 },
  );
  expect(existsSync(join(process.env.VULNTRIAL_CACHE, 'snapshots'))).toBe(false);
});

test.each(['../out', '/out', 'a/./b', 'a//b'])('the path %s is refused', async (path) => {
  const listing = Buffer.from(JSON.stringify([{ path, size: 0, mode: 'file' }]));
  const bytes = Buffer.concat([Buffer.from([0, 0, 0, listing.length]), listing]);
  await expect(receive('0'.repeat(64), bytes)).rejects.toThrow(/outside its tree|plain form/);
});
