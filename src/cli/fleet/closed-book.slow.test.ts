import { expect, onTestFinished, test } from 'vitest';
import { startModelServer } from '../../agents/testing/model-server.js';
import { startRedis } from '../../fleet/testing/servers.js';
import { newOut, submit, traversalCase } from '../../locate/testing/index.js';
import { cli, scratch } from '../../testing/index.js';
import { startWorker } from './testing/index.js';

test('a worker that cannot see the repository asks the closed-book question, with the month of the fix', async () => {
  const redis = await startRedis({});
  onTestFinished(() => redis.kill());
  const model = await startModelServer(({ body }) =>
    submit(body.tools.length === 1 ? 'index.js' : 'src/server.js'),
  );
  onTestFinished(model.close);
  const { line, file } = traversalCase();
  const cache = scratch();
  const worker = await startWorker(redis.url, ['--allow-api-base', model.url], {
    hidden: [line.repo, cache],
  });
  const agent = ['--agent', 'compatible:m', '--api-base', model.url];
  const args = ['locate', '--cases', file, ...agent, '--closed-book', '--phases', 'a', '--json'];
  const ended = await cli([...args, '--out', newOut(), '--queue', redis.url], {
    env: { VULNTRIAL_CACHE: cache },
  });
  await worker.stop();
  expect(ended.json(), ended.stderr).toMatchObject({
    closed_book: { mean_file_f1: 0 },
    unseen: { mean_file_f1: 2 / 3, n_cases: 1 },
  });
  expect(model.requests.map(({ user }) => user).join()).toMatch(/as it was in \d{4}-\d\d\n/);
});
