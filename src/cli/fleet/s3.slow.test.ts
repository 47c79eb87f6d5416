import { dirname } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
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
