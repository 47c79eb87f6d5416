import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { kill, startRedis, until } from '../../fleet/testing/servers.js';
import { newOut } from '../../locate/testing/index.js';
import { scratch } from '../../testing/index.js';
import {
  expectOneResultEach,
  leftovers,
  NOTHING,
  start,
  startWorker,
  storedTrials,
  sweep,
  sweepModel,
  TRIALS,
  totals,
  undisturbed,
} from './testing/index.js';

const { args } = sweep();

async function fleet({ durable = false, store = ['--store', scratch()] } = {}) {
  const redis = await startRedis({ durable });
  onTestFinished(redis.kill);
  const [out, cache] = [newOut(), scratch()];
  const workers = [];
  return {
    redis,
    out,
    run: (model, ...more) =>
      start(args(model.url, out, '--queue', redis.url, '--lease', '4', ...store, ...more), {
        VULNTRIAL_CACHE: cache,
      }),
    async worker(slots, options) {
      workers.push(await startWorker(redis.url, ['--workers', String(slots), ...store], options));
      return workers.at(-1);
    },
    async expectWhole(ended) {
      expect(ended.code, ended.stderr).toBe(0);
      expectOneResultEach(out);
      expect(totals(ended.json())).toEqual(await undisturbed(args));
      await until(
        async () => (await redis.ask((client) => client.keys('*'))).length === 0,
        'Redis to be empty',
        20_000,
      );
      for (const worker of workers) await worker.stop();
      expect(
        leftovers(
          [cache, ...workers.map((each) => each.cache)],
          workers.map(({ pid }) => pid),
        ),
      ).toEqual(NOTHING);
    },
  };
}

test('a killed worker loses its trials and its places at the provider to another', async () => {
  const { run, worker, expectWhole } = await fleet();
  const model = await sweepModel(() => sleep(30));
  model.holdFrom = 6;
  const victim = await worker(3);
  const running = run(model, '--concurrency', '2');
  await until(() => model.held === 2);
  const survivor = await worker(3);
  await until(() => survivor.seen.stderr.includes('Joined'));
  await sleep(500);
  // Both places are the victim's for as long as it lives.
  expect(model.requests).toHaveLength(8);
  await kill(victim.child);
  model.release();
  const ended = await running.done;
  await worker(1, { cache: victim.cache });
  await expectWhole(ended);
  expect(model.most).toBe(2);
});

test('what a killed worker spent still counts against the cost limit', async () => {
  const { run, worker } = await fleet();
  const model = await sweepModel();
  model.holdFrom = 3;
  const victim = await worker(4);
  const running = run(model, '--max-cost', '6', '--concurrency', '1');
  await until(() => model.held === 1);
  await kill(victim.child);
  model.release();
  await worker(4);
  expect(await running.done).toMatchObject({ code: 2, stderr: expect.stringContaining('cost limit of $6') });
  // Six that were paid for, and the one whose reply the victim never saw.
  expect(model.requests).toHaveLength(7);
});

test('a worker that is told to stop hands its trials back at once', async () => {
  const { run, worker, expectWhole } = await fleet();
  const model = await sweepModel();
  model.holdFrom = 4;
  const first = await worker(2);
  // With this lease, waiting for the trials to lapse would outlast the test.
  const running = run(model, '--lease', '600');
  await until(() => model.held === 2);
  expect((await first.stop()).code).toBe(0);
  model.release();
  await worker(4);
  await expectWhole(await running.done);
});

test('a killed coordinator is resumed, and its batch is swept away', async () => {
  const { out, run, worker, expectWhole } = await fleet();
  const model = await sweepModel();
  model.holdFrom = 10;
  await worker(3);
  const first = run(model);
  await until(() => model.held === 3 && storedTrials(out).length > 0);
  await kill(first.child);
  const kept = storedTrials(out).length;
  const again = await sweepModel();
  await expectWhole(await run(again).done);
  expect(again.requests).toHaveLength(2 * (TRIALS - kept));
});

test.each([
  ['empty, and held the files too', { store: [] }],
  ['with its data', { durable: true }],
])('the run outlives a Redis that is killed and comes back %s', async (_how, options) => {
  const { redis, run, worker, expectWhole } = await fleet(options);
  const model = await sweepModel();
  model.holdFrom = 9;
  await worker(3);
  const running = run(model, '--max-cost', '100', '--concurrency', '3');
  await until(() => model.held === 3);
  await redis.kill();
  model.release();
  await until(() => running.seen.stderr.includes('does not answer'));
  await redis.start();
  await expectWhole(await running.done);
});

test('the cost limit outlives the loss of all that Redis held', async () => {
  const { redis, run, worker } = await fleet();
  const model = await sweepModel();
  model.holdFrom = 5;
  await worker(2);
  const running = run(model, '--max-cost', '8', '--concurrency', '1');
  await until(() => model.held === 1);
  await sleep(600);
  await redis.kill();
  model.release();
  await redis.start();
  expect((await running.done).stderr).toContain('cost limit of $8');
  expect(model.requests.length).toBeGreaterThanOrEqual(8);
  // One reply may have been abandoned along with its trial.
  expect(model.requests.length).toBeLessThanOrEqual(9);
});

test('when Redis stays away the run stops by itself, and resumes later', async () => {
  const { redis, run, worker, expectWhole } = await fleet();
  const model = await sweepModel();
  model.holdFrom = 8;
  await worker(2);
  const running = run(model, '--lease', '1');
  await until(() => model.held === 2);
  await redis.kill();
  expect(await running.done).toMatchObject({ code: 2, stderr: expect.stringContaining('has not answered') });
  await redis.start();
  await expectWhole(await run(await sweepModel()).done);
});

test('Ctrl-C on the coordinator stops the workers and keeps what was spent on the bill', async () => {
  const { out, run, worker } = await fleet();
  const model = await sweepModel();
  model.holdFrom = 1;
  const { cache } = await worker(1);
  const running = run(model);
  await until(() => model.held === 1);
  running.child.kill('SIGINT');
  expect((await running.done).code).toBe(2);
  expect(storedTrials(out)).toMatchObject([{ status: 'error', usage: { cost_usd: 1 } }]);
  expect(leftovers([cache])).toEqual(NOTHING);
});
