import { expect, onTestFinished, test } from 'vitest';
import { caseFile } from '../../cases/testing/index.js';
import { startRedis } from '../../fleet/testing/servers.js';
import { newOut, traversalCase } from '../../locate/testing/index.js';
import { cli, scratch } from '../../testing/index.js';
import { startWorker } from './testing/index.js';

test('a worker that cannot see the repository labels and scores functions', async () => {
  const redis = await startRedis({});
  onTestFinished(() => redis.kill());
  const { line } = traversalCase();
  const [store, cache] = [scratch(), scratch()];
  // Declared files spare a run of files the fixed tree, which a run of functions still needs.
  const labelled = caseFile({ ...line, files: ['src/server.js'] });
  const worker = await startWorker(redis.url, ['--store', store], { hidden: [line.repo, cache] });
  const args = ['locate', '--cases', labelled, '--granularity', 'function', '--phases', 'a', '--json'];
  const ended = await cli([...args, '--out', newOut(), '--queue', redis.url, '--store', store], {
    env: { VULNTRIAL_CACHE: cache },
  });
  await worker.stop();
  expect(ended.json().phase_a, ended.stderr).toMatchObject({ mean_function_f1: 1, n_cases: 1 });
});
