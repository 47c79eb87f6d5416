import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { seededRandom } from '../stats/index.js';
import { scratch } from '../testing/index.js';
import type { Published } from './index.js';
import {
  blocksOf,
  EFFORT,
  type LocateSketch,
  locateRun,
  notesOf,
  reportOf,
  rowsOf,
  tasks,
} from './testing/index.js';

const HIT = ['a.js'];
const MISS = ['z.js'];
const hits = (count: number, more: Partial<LocateSketch> = {}) =>
  tasks(count).map((task) => ({ task, files: HIT, ...more }));

describe('the leaderboard', () => {
  test('ranks agents among the trivial baselines, run or not, and leaves the oracle unranked', async () => {
    const dir = await locateRun([
      ...hits(2, { agent: 'baseline:oracle' }),
      ...hits(2, { agent: 'good', cost: 0.25 }),
      ...hits(2, { agent: 'equal' }),
      ...hits(2, { agent: 'poor', files: MISS }),
    ]);
    const report = await reportOf([dir]);
    expect(
      rowsOf(report, 'locate/leaderboard', 'leaderboard').map((row) => [
        row.Rank,
        row.Agent,
        row['File F1'],
        row.Cost,
      ]),
    ).toEqual([
      ['1', 'equal', '1.000 [0.34, 1.00]', '$0.00'],
      ['1', 'good', '1.000 [0.34, 1.00]', '$0.50'],
      ['3', 'baseline:largest (derived)', '0.500 [0.17, 0.83]', '-'],
      ['4', 'poor', '0.000 [0.00, 0.66]', '$0.00'],
      ['4', 'baseline:abstain (derived)', '0.000', '-'],
      ['-', 'baseline:oracle (told the answer)', '1.000 [0.34, 1.00]', '$0.00'],
    ]);
    expect(blocksOf(report, 'locate/leaderboard')).toContainEqual(
      expect.objectContaining({
        id: 'f1-against-cost',
        chart: expect.objectContaining({
          points: expect.arrayContaining([expect.objectContaining({ label: 'good', x: 0.25, y: 1 })]),
        }),
      }),
    );
  });

  test('shows unscored trials and keeps them out of the score', async () => {
    const report = await reportOf([await locateRun([...hits(1), { task: 't2', error: 'server down' }])]);
    expect(notesOf(report, 'locate/leaderboard')).toEqual([
      expect.stringContaining('1 error and 0 trials not run'),
    ]);
    expect(rowsOf(report, 'locate/leaderboard', 'leaderboard')[0]).toMatchObject({
      Agent: 'model (incomplete)',
      'File F1': '1.000',
      Unscored: '1',
    });
    expect(rowsOf(report, 'locate/leaderboard', 'errors')).toMatchObject([
      { 'First task': 't2', Cause: 'server down' },
    ]);
    expect(rowsOf(report, 'locate/trials', 'trials').map((row) => row.Outcome)).toEqual(['exact', 'error']);
  });

  test('keeps one agent of two folders apart, by the part of the path that differs', async () => {
    const root = scratch();
    const before = await locateRun(hits(2, { files: MISS }), { dir: join(root, 'before/run') });
    const after = await locateRun(hits(2), { dir: join(root, 'after/run') });
    const rows = rowsOf(await reportOf([before, after, `${after}/`]), 'locate/leaderboard', 'leaderboard');
    expect(rows.filter(({ Tasks }) => Tasks === '2').map((row) => [row.Agent, row.Recall])).toEqual([
      ['model (after/run)', '1.000'],
      ['model (before/run)', '0.000'],
    ]);
  });

  test.each([
    ['other tasks', hits(3), undefined],
    ['another protocol (upstream)', hits(2), 'upstream'],
    ['another protocol (vulntrial+assist)', hits(2, { result: { protocol: 'vulntrial+assist' } }), undefined],
    ['other labels or tests for the same tasks', hits(2, { result: { labels: ['b.js'] } }), undefined],
  ])('never ranks together runs with %s', async (reason, trials, protocol) => {
    const report = await reportOf([await locateRun(hits(2)), await locateRun(trials, { protocol })]);
    expect(report.chapters.map(({ id }) => id)).toEqual(['locate', 'locate-2']);
    expect(notesOf(report, 'locate/leaderboard')).toEqual([`Ranked apart: Locate 2 has ${reason}.`]);
  });

  test('ranks published scores with ours only when tasks and protocol match', async () => {
    const dir = await locateRun(hits(2), { protocol: 'upstream' });
    const scores = [
      { model: 'Theirs', file_f1: 0.7, precision: null, recall: null, true_negative_rate: 0.2 },
    ];
    const reportWith = (more: Partial<Published>) =>
      reportOf([dir], { published: { scores, protocol: 'upstream', ...more } });
    const ranked = rowsOf(await reportWith({ tasks: ['t2', 't1'] }), 'locate/leaderboard', 'leaderboard');
    expect(ranked[1]).toMatchObject({ Rank: '2', Agent: 'Theirs (published)' });
    for (const mismatch of [
      {},
      { tasks: ['t1', 't3'] },
      { tasks: tasks(3) },
      { tasks: tasks(2), protocol: 'vulntrial' },
    ]) {
      const report = await reportWith(mismatch);
      expect(JSON.stringify(rowsOf(report, 'locate/leaderboard', 'leaderboard'))).not.toContain('Theirs');
      expect(rowsOf(report, 'locate/leaderboard', 'published')).toMatchObject([
        { Agent: 'Theirs (published)' },
      ]);
    }
  });
});

test('breakdowns average repeats first, and split a model’s tasks at its cut-off', async () => {
  const result = { effort: EFFORT };
  const old = { year: 2020, ecosystem: 'npm', severity: 'low', cwe: ['CWE-22', 'CWE-79'] };
  const dir = await locateRun([
    { task: 't1', files: HIT, facts: old, result },
    { task: 't1', files: MISS, facts: old, result, repeat: 2 },
    { task: 't2', files: HIT, facts: { year: 2023, ecosystem: 'NPM', severity: 'critical' }, result },
    { task: 't3', files: MISS, facts: { year: 2024 }, features: { source_bytes: 2e7 }, result },
  ]);
  const report = await reportOf([dir], { cutoffs: { '*': 2023 } });
  const means = (id: string) =>
    rowsOf(report, 'locate/breakdowns', `by-${id}`).map(
      ({ Group, Tasks, model }) => `${Group?.slice(0, 18)}: ${Tasks}, ${model?.slice(0, 5)}`,
    );
  expect(means('ecosystem')).toEqual(['npm: 2, 0.750', 'unknown: 1, 0.000']);
  expect(means('severity')).toEqual(['critical: 1, 1.000', 'low: 1, 0.500', 'unknown: 1, 0.000']);
  expect(means('size')).toEqual(['under 100 kB: 2, 0.750', '10 MB and more: 1, 0.000']);
  expect(means('cwe')).toEqual(['CWE-22 Improper Li: 3, 0.500', 'CWE-79 Improper Ne: 1, 0.500']);
  expect(means('year')).toEqual(['2024: 1, 0.000', '2023: 1, 1.000', '2020: 1, 0.500']);
  expect(means('cut-off')).toEqual([
    'before the cut-off: 1, 0.500',
    'in its year: 1, 1.000',
    'after the cut-off: 1, 0.000',
  ]);
  expect(rowsOf(report, 'locate/failures', 'failures')).toEqual([
    { Agent: 'model', 'All trials': '4', exact: '2', 'wrong files': '2' },
  ]);
  expect(rowsOf(report, 'locate/failures', 'commands')).toMatchObject([{ rg: '12', cat: '4' }]);
  expect(rowsOf(report, 'locate/failures', 'effort')).toMatchObject([{ 'Tool-error rate': '20.0%' }]);
  await expect(reportOf([dir], { cutoffs: { modle: 2023 } })).rejects.toThrow('the agents are: model');
});

test('a task is unsolved when no agent found a label, whatever the oracle did and unless it is unscored', async () => {
  const dir = await locateRun([
    ...hits(3, { agent: 'baseline:oracle' }),
    ...['one', 'two'].flatMap((agent) => [
      { agent, task: 't1', files: agent === 'one' ? HIT : MISS },
      { agent, task: 't2', files: MISS },
      { agent, task: 't3', error: 'down' },
    ]),
  ]);
  expect(rowsOf(await reportOf([dir]), 'locate/tasks', 'unsolved').map(({ Task }) => Task)).toEqual(['t2']);
});

test.each(['repository', 'agent'])('the regression finds that the %s decides', async (cause) => {
  const random = seededRandom(7);
  const dir = await locateRun(
    tasks(40).flatMap((task) => {
      const features = { concentration: random(), max_depth: Math.floor(random() * 9) };
      return ['one', 'two'].map((agent) => {
        const found = cause === 'agent' ? agent === 'one' : features.concentration > 0.5;
        return { task, agent, features, files: found ? HIT : MISS };
      });
    }),
  );
  const report = await reportOf([dir]);
  const groups = rowsOf(report, 'locate/difficulty', 'difficulty-groups');
  const explaining = groups.filter((row) => Number(row['Held-out R²']) > 0.5).map((row) => row.Predictors);
  expect(explaining).toEqual([cause, 'all']);
  expect(rowsOf(report, 'locate/difficulty', 'difficulty-weights')[0]).toMatchObject(
    cause === 'agent'
      ? { Group: 'agent' }
      : { Feature: 'code concentration', Weight: expect.stringMatching(/^\+0\.[34]/) },
  );
});
