import { randomBytes } from 'node:crypto';
import {
  chmodSync,
  existsSync,
  readFileSync,
  readlinkSync,
  statSync,
  symlinkSync,
  truncateSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { failedAttempt } from '../../runs/attempt.js';
import { scratch } from '../../testing/index.js';
import { receiveAttempt, sendAttempt } from '../reports.js';
import { BlobStore, blobKeysSchema } from './blob-store.js';
import { openStore } from './store.js';

async function open() {
  const dir = scratch();
  const store = await openStore(dir);
  return { dir, store, blobs: new BlobStore(store) };
}

test('content past one part arrives whole, and equal content has equal keys however it is cut', async () => {
  const { blobs } = await open();
  const content = randomBytes(17 * 2 ** 20);
  const keys = await blobs.send([content]);
  expect(blobKeysSchema.parse(keys)).toHaveLength(2);
  expect((await blobs.receive(keys)).equals(content)).toBe(true);
  expect(await blobs.send([Buffer.from('ab')])).toEqual(
    await blobs.send([Buffer.from('a'), Buffer.from('b')]),
  );
});

test('a damaged part is refused and removed, so that the next run sends it again', async () => {
  const { dir, blobs } = await open();
  const keys = await blobs.send([Buffer.from('content')]);
  truncateSync(join(dir, keys[0]), 5);
  await expect(blobs.receive(keys)).rejects.toThrow('does not match its digest');
  await blobs.send([Buffer.from('content')]);
  expect(String(await blobs.receive(keys))).toBe('content');
});

test('a folder keeps its odd names, modes and inner links', async () => {
  const { blobs } = await open();
  const long = `${'deep/'.repeat(40)}é.txt`;
  const [from, to] = [scratch({ '@at': 'at', '.hidden': '', 'run.sh': 'true', [long]: 'far' }), scratch()];
  chmodSync(join(from, 'run.sh'), 0o755);
  symlinkSync('run.sh', join(from, 'link'));
  await blobs.receiveFolder(await blobs.sendFolder(from), to);
  expect(['@at', '.hidden', long].map((name) => readFileSync(join(to, name), 'utf8'))).toEqual([
    'at',
    '',
    'far',
  ]);
  expect(statSync(join(to, 'run.sh')).mode & 0o100).toBeTruthy();
  expect(readlinkSync(join(to, 'link'))).toBe('run.sh');
});

test('a link that leads out of its folder is refused', async () => {
  const { blobs } = await open();
  const [from, to] = [scratch(), scratch()];
  symlinkSync('..', join(from, 'out'));
  await expect(blobs.receiveFolder(await blobs.sendFolder(from), to)).rejects.toThrow();
  expect(existsSync(join(to, 'out'))).toBe(false);
});

test('a key can name nothing but a part', () => {
  expect(blobKeysSchema.safeParse([`inputs/../${'0'.repeat(64)}`]).success).toBe(false);
});

test('a result without its trace, or of the wrong shape, is an error that keeps its cost', async () => {
  const { store } = await open();
  const usage = { input_tokens: 1, cached_input_tokens: 0, output_tokens: 1, cost_usd: 2 };
  const attempt = {
    ...failedAttempt(''),
    usage,
    outcome: { status: 'scored', result: 'r' },
    events: [{ type: 'note', text: 'n' }],
  };
  const report = await sendAttempt(store, attempt);
  expect(await receiveAttempt(store, report, z.string())).toMatchObject(attempt);
  expect(await receiveAttempt(store, report, z.number())).toMatchObject({
    usage,
    outcome: { status: 'error' },
  });
  await store.remove(report.trace[0]);
  expect(await receiveAttempt(store, report, z.string())).toMatchObject({
    usage,
    outcome: { error: expect.stringContaining('has lost') },
  });
});
