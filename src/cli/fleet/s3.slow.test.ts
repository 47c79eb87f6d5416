import { dirname } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { s3Store } from '../../fleet/store/s3-store.js';
import { WORKER_RIGHTS, withRights } from '../../fleet/testing/s3-rights.js';
import { startRedis, startS3 } from '../../fleet/testing/servers.js';
import { newOut } from '../../locate/testing/index.js';
import { scratch } from '../../testing/index.js';
import {
  allText,
  expectOneResultEach,
  start,
  startWorker,
  sweep,
  sweepModel,
  totals,
  undisturbed,
} from './testing/index.js';

const { args, repo } = sweep();
let redis: Awaited<ReturnType<typeof startRedis>>;
let s3: Awaited<ReturnType<typeof startS3>>;

beforeAll(async () => {
  redis = await startRedis({ durable: true });
  s3 = await startS3();
});
afterAll(() => Promise.all([redis?.kill(), s3?.kill()]));

const onS3 = () => ['--queue', redis.url, '--store', s3.location];

test("a worker that cannot see the repository runs a sweep through S3, and the store's key does not travel", async () => {
  const model = await sweepModel();
  const [out, cache] = [newOut(), scratch()];
  const worker = await startWorker(redis.url, ['--store', s3.location], {
    env: s3.env,
    hidden: [repo, cache],
  });
  const ended = await start(args(model.url, out, ...onS3()), { ...s3.env, VULNTRIAL_CACHE: cache }).done;
  expect(ended.code, ended.stderr).toBe(0);
  expectOneResultEach(out);
  expect(totals(ended.json())).toEqual(await undisturbed(args));
  // Two snapshots stay for the next run, and no trace.
  expect((await s3.keys()).map(dirname)).toEqual(['inputs', 'inputs']);
  const printed = [ended, await worker.stop()].flatMap(({ stdout, stderr }) => [stdout, stderr]);
  const seen = [allText(redis.dir), allText(out), ...printed].join();
  expect(seen.includes(s3.env.AWS_SECRET_ACCESS_KEY)).toBe(false);
});

test('a wrong S3 key is refused', async () => {
  const ended = await start(args('http://127.0.0.1:1/v1', newOut(), ...onS3()), {
    ...s3.env,
    AWS_SECRET_ACCESS_KEY: 'wrong-marker',
  }).done;
  expect(ended).toMatchObject({ code: 2, stderr: expect.stringContaining('SignatureDoesNotMatch') });
});

test('without the right to list, a missing key is missing, and a refused write or a wrong key is an error', async () => {
  const AWS_ENDPOINT_URL = await withRights(s3.env.AWS_ENDPOINT_URL, s3.location, WORKER_RIGHTS);
  const store = s3Store(s3.location, { ...s3.env, AWS_ENDPOINT_URL });
  await store.put('results/there', Buffer.from('x'));
  expect(await Promise.all(['results/there', 'results/absent'].map(store.has))).toEqual([true, false]);
  expect(await store.get('results/absent')).toBeUndefined();
  await expect(store.put('inputs/forged', Buffer.from('x'))).rejects.toThrow('refuses: AccessDenied');
  const wrong = s3Store(s3.location, { ...s3.env, AWS_ENDPOINT_URL, AWS_SECRET_ACCESS_KEY: 'wrong-marker' });
  await expect(wrong.get('results/there')).rejects.toThrow('refuses: SignatureDoesNotMatch');
  await store.remove('results/there');
});
