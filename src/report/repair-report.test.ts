import { expect, test } from 'vitest';
import { diffLines } from '../repair/report/trial-view.js';
import { repairRun, reportOf, rowsOf } from './testing/index.js';

test('rates by prompt type, the grid, cost and kinds of failure', async () => {
  const dir = await repairRun([
    { task: 't1', cost: 0.5 },
    { task: 't2', cost: 0.5 },
    { task: 't1', prompt: 'locate', failure: 'no-edit', cost: 0.5 },
    { task: 't2', prompt: 'locate', error: 'down', cost: 0.5 },
  ]);
  const report = await reportOf([dir]);
  expect(rowsOf(report, 'repair/leaderboard', 'leaderboard')).toMatchObject([
    {
      'Solve rate': expect.stringMatching(/^66.7% \[/),
      advisory: expect.stringMatching(/^100.0%/),
      locate: expect.stringMatching(/^0.0%/),
      Unscored: '1',
    },
  ]);
  expect(rowsOf(report, 'repair/leaderboard', 'usage')).toMatchObject([
    { 'Tokens in': '4,000', Cost: '$2.00', 'For a solve': '$1.00' },
  ]);
  expect(rowsOf(report, 'repair/tasks', 'tasks')).toEqual([
    { Task: 't1', model: '1 of 2' },
    { Task: 't2', model: '1 of 1' },
  ]);
  expect(rowsOf(report, 'repair/failures', 'failures')).toMatchObject([{ solved: '2', 'no edit': '1' }]);
});

test('an agent that had only the easy prompt is not ranked with one that had the hard one', async () => {
  const dir = await repairRun([
    { task: 't1', agent: 'easy' },
    { task: 't1', agent: 'hard', prompt: 'locate' },
  ]);
  expect((await reportOf([dir])).chapters.map(({ id }) => id)).toEqual(['repair', 'repair-2']);
});

test('a diff’s lines are numbered, and a removed comment is not taken for a file name', () => {
  const lines = diffLines('diff --git a/q b/q\n--- a/q\n+++ b/q\n@@ -7,2 +9,2 @@\n keep\n--- old\n+++ new\n');
  expect(lines.slice(2).map(({ gutter, mark }) => [...gutter, mark])).toEqual([
    ['', '', 'heading'],
    ['', '', 'heading'],
    ['7', '9', undefined],
    ['8', '', 'removed'],
    ['', '10', 'added'],
  ]);
});
