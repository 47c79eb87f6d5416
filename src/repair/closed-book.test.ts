import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { startModelServer } from '../agents/testing/model-server.js';
import { reportOf, rowsOf } from '../report/testing/index.js';
import { scratch } from '../testing/index.js';
import { exportCveBench, formatRepairSummary, runRepair } from './index.js';
import { repeatsFix } from './patches/repeats-fix.js';
import { tasksGradedOtherwise } from './regrade.js';
import { changesOf } from './testing/calls.js';
import { FIXED, mergeTask, VULNERABLE } from './testing/merge-task.js';

const call = (name: string, input: object) => ({ calls: [{ name, arguments: input }] });

test('a model that recalls the fix and one that works it out both solve the task, and are told apart', async () => {
  const { dir, url } = mergeTask('CVE-2099-0002');
  const ownWords = FIXED.replace("'__proto__'", '"__proto__"');
  expect(ownWords).not.toBe(FIXED);
  const server = await startModelServer(({ body, turn }) => {
    const knows = body.model === 'knows';
    const recalled = turn === 0 ? '["index.js"]' : '/index.js';
    if (body.tools.length === 1)
      return call('submit_vulnerable_files', { ranked_files: knows ? recalled : ['lib/merge.js'] });
    const edit = { path: 'index.js', start_line: 1, end_line: VULNERABLE.split('\n').length - 1 };
    return turn === 0 ? call('edit_file', { ...edit, content: knows ? FIXED : ownWords }) : { text: 'Done.' };
  });
  const outDir = join(scratch(), 'run');
  const summary = await runRepair({
    outDir,
    taskDirs: [dir],
    agents: ['compatible:knows', 'compatible:reads'],
    model: { apiBase: server.url },
    promptTypes: ['diagnose'],
    closedBook: true,
  }).finally(server.close);

  expect(summary).toMatchObject({ solved: 2, scored: 2, errors: 0, unseen_by_all: { n_cases: 0 } });
  expect(summary.agents).toMatchObject([
    {
      solve_rate: 1,
      closed_book: { mean_file_f1: 1 },
      unseen: { solve_rate: null, n_cases: 0 },
      verbatim: { share: 1 },
    },
    {
      solve_rate: 1,
      closed_book: { mean_file_f1: 0 },
      unseen: { solve_rate: 1, n_cases: 1 },
      verbatim: { share: 0 },
    },
  ]);
  expect(Object.keys(summary.agents[0].by_prompt_type)).toEqual(['diagnose']);
  expect(formatRepairSummary(summary)).toContain('compatible:knows: 1 of 1 solved patches');
  const { user } = server.requests.find(({ body }) => body.tools.length === 1);
  expect(user).toContain(`Project: ${basename(url).toLowerCase()}, as it was in `);
  expect(user).not.toMatch(/CVE-|index\.js/);

  const report = await reportOf([outDir]);
  expect(rowsOf(report, 'repair/leaderboard', 'memory').map(({ Unseen }) => Unseen)).toEqual(['0', '1']);
  for (const detail of report.chapters[0].details.values()) await detail();
  expect(await exportCveBench(outDir, scratch())).toHaveLength(2);
  expect(await tasksGradedOtherwise(outDir, [dir], {})).toEqual([]);
});

test.each([
  ['other indentation and line ends', { 'a.js': 'use(x);\r\n\tcheck(x);\r\n\tlog(x);\r\n' }, true],
  ['more lines beside them', { 'a.js': 'check(x);\nlog(x);\nmore();\nuse(x);\n' }, true],
  ['only some of the lines', { 'a.js': 'check(x);\nuse(x);\n' }, false],
])('whether a patch with %s repeats the fix', async (_, patch, expected) => {
  const base = scratch({ 'a.js': 'use(x);\n' });
  const fix = changesOf({ 'a.js': 'check(x);\n\nlog(x);\nuse(x);\n', 'NEWS.md': 'Fixed.\n' });
  expect(await repeatsFix(base, changesOf(patch), fix)).toBe(expected);
  expect(await repeatsFix(base, changesOf(patch), changesOf({ 'a.js': '' }))).toBeUndefined();
});
