import { expect, test } from 'vitest';
import { cli } from '../../testing/index.js';
import { type CompareOptions, compareRuns, type Source } from '../index.js';
import { type LocateSketch, locateRun, repairRun, sourcesOf, tasks } from '../testing/index.js';

/** Eight tasks, of which the first `missed` are missed. */
const sweep = (missed: number, more: Partial<LocateSketch> = {}) =>
  tasks(8).map((task, index) => ({ task, files: [index < missed ? 'z.js' : 'a.js'], ...more }));

async function compare(a: string, b: string, options?: CompareOptions) {
  return compareRuns(...((await sourcesOf(a, b)) as [Source, Source]), options);
}

test('the exit code is 1 for a significant regression only', async () => {
  const [good, bad, unlucky] = [
    await locateRun(sweep(0)),
    await locateRun(sweep(6)),
    await locateRun(sweep(4)),
  ];
  const regressed = await cli(['compare', good, bad, '--json']);
  expect(regressed.code).toBe(1);
  const [metric] = regressed.json().metrics;
  expect(metric).toMatchObject({
    metric: 'file_f1',
    a: 1,
    b: 0.25,
    difference: -0.75,
    p_value: 1 / 64,
    verdict: 'regression',
    better: [],
  });
  expect(metric.worse.map(({ task }: { task: string }) => task)).toEqual(tasks(6));
  expect(metric.interval[1]).toBeLessThan(0);
  expect(await cli(['compare', bad, good])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/\+0\.750 .* improvement[\s\S]*better on 6/),
  });
  expect(await compare(good, unlucky)).toMatchObject({
    regression: false,
    metrics: [{ verdict: 'inconclusive' }],
  });
});

test('many tasks of one repository are one piece of evidence', async () => {
  const [a, b] = [
    await locateRun(sweep(0, { project: 'one' })),
    await locateRun(sweep(8, { project: 'one' })),
  ];
  expect(await compare(a, b)).toMatchObject({
    regression: false,
    metrics: [{ repositories: 1, difference: -1, interval: null }],
    warnings: [expect.stringContaining('fewer than 5 repositories')],
  });
});

test('new false alarms are a regression although File F1 holds, unless that metric is not asked for', async () => {
  const a = await locateRun([...sweep(0), ...sweep(0, { phase: 'b', files: [] })]);
  const b = await locateRun([...sweep(0), ...sweep(0, { phase: 'b' })]);
  expect((await compare(a, b)).metrics.map(({ verdict }) => verdict)).toEqual(['inconclusive', 'regression']);
  expect((await compare(a, b, { metrics: ['file_f1'] })).regression).toBe(false);
});

test('errors and tasks with other labels are left out and named, not scored as losses', async () => {
  const b = await locateRun([
    ...sweep(0).slice(2),
    { task: 't1', error: 'down' },
    { task: 't2', files: ['a.js'], result: { labels: ['b.js'] } },
  ]);
  expect(await compare(await locateRun(sweep(0)), b)).toMatchObject({
    metrics: [{ tasks: 6, unpaired: 1, difference: 0, worse: [] }],
    warnings: [expect.stringContaining('other labels'), expect.stringContaining('0 trials of A and 1 of B')],
  });
});

test('two agents of one folder are compared once they are named', async () => {
  const dir = await locateRun([...sweep(0, { agent: 'one' }), ...sweep(8, { agent: 'two' })]);
  expect(await cli(['compare', dir, dir])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--agent-a: one, two'),
  });
  expect((await cli(['compare', dir, dir, '--agent', 'one', '--agent-b', 'two'])).code).toBe(1);
});

test('repair pairs a task with the same prompt type, and nothing else', async () => {
  const solved = await repairRun(tasks(6).map((task) => ({ task })));
  const failed = await repairRun(tasks(6).map((task) => ({ task, failure: 'no-edit' })));
  expect(await compare(solved, failed)).toMatchObject({
    regression: true,
    metrics: [{ metric: 'solve_rate', tasks: 6 }],
  });
  await expect(compare(solved, await repairRun([{ task: 't1', prompt: 'locate' }]))).rejects.toThrow(
    /^Nothing pairs.*t1 \(advisory\).*t1 \(locate\)/,
  );
  await expect(compare(solved, await locateRun(sweep(0)))).rejects.toThrow(/^Nothing pairs.*repair.*locate/);
});
