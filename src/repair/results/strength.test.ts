import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packagePath } from '../../host/index.js';
import { notesOf, repairRun, reportOf, rowsOf } from '../../report/testing/index.js';
import { scratch } from '../../testing/index.js';
import { strengthRecordSchema } from '../strength/stored-strength.js';
import { formatRepairSummary } from './format-summary.js';
import { summarizeRepair } from './summary.js';

const STORED = packagePath('fixtures/stored/strength');

test('only tasks that are known to be strong count in the rate on strong tasks', async () => {
  const strengths: Record<string, object> = {
    solved: { caught: 4, tried: 5 },
    unsolved: { caught: 2, tried: 2 },
    weak: { caught: 7, tried: 9 },
    'one-try': { caught: 1, tried: 1 },
  };
  const dir = await repairRun([
    { task: 'unsolved', failure: 'partial-fix' },
    ...['solved', 'weak', 'one-try', 'unmeasured'].map((task) => ({ task })),
  ]);
  for (const path of readdirSync(join(dir, 'trials')).map((name) => join(dir, 'trials', name))) {
    const trial = JSON.parse(readFileSync(path, 'utf8'));
    writeFileSync(
      path,
      JSON.stringify({ ...trial, result: { ...trial.result, strength: strengths[trial.key.case] } }),
    );
  }
  const summary = await summarizeRepair(dir);
  expect(summary.strength).toEqual(strengths);
  expect(summary.agents).toMatchObject([
    { solve_rate: 0.8, strong: { solved: 1, scored: 2, solve_rate: 0.5 } },
  ]);
  expect(formatRepairSummary(summary)).toContain('50.0% (1 of 2)');

  const report = await reportOf([dir]);
  expect(rowsOf(report, 'repair/leaderboard', 'leaderboard')).toMatchObject([
    { 'Solve rate': expect.stringMatching(/^80.0%/), 'On strong tasks': expect.stringMatching(/^50.0%/) },
  ]);
  expect(rowsOf(report, 'repair/tasks', 'tasks').map(({ Task, Strength }) => `${Task}: ${Strength}`)).toEqual(
    [
      'one-try: 1 of 1',
      'solved: 4 of 5, strong',
      'unmeasured: not measured',
      'unsolved: 2 of 2, strong',
      'weak: 7 of 9',
    ],
  );
});

test("a run against a starter task's earlier tests opens and says so", async () => {
  const dir = join(STORED, 'earlier-tests');
  const summary = await summarizeRepair(dir);
  expect(summary).toMatchObject({ damaged: [], scored: 1, earlier_tests: ['CVE-2021-44906'] });
  const notes = notesOf(await reportOf([dir]), 'repair/leaderboard');
  for (const shown of [formatRepairSummary(summary), notes.join()])
    expect(shown).toContain('Trials of CVE-2021-44906 were graded by earlier, weaker tests');
});

test("a user's own task of the same id is not taken for the starter task", async () => {
  const dir = scratch();
  cpSync(join(STORED, 'earlier-tests'), dir, { recursive: true });
  const manifest = JSON.parse(readFileSync(join(dir, 'run.json'), 'utf8'));
  manifest.pins['set-up CVE-2021-44906'] = 'another';
  writeFileSync(join(dir, 'run.json'), JSON.stringify(manifest));
  expect((await summarizeRepair(dir)).earlier_tests).toEqual([]);
});

test('a stored strength opens, in a run and in a task', async () => {
  const { tried } = strengthRecordSchema.parse(
    JSON.parse(readFileSync(join(STORED, 'strength.json'), 'utf8')),
  );
  expect(await summarizeRepair(join(STORED, 'revised-tests'))).toMatchObject({
    damaged: [],
    earlier_tests: [],
    strength: { 'CVE-2021-44906': { tried: tried.length } },
  });
});
