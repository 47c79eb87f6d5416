import { readdirSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startModelServer } from '../agents/testing/model-server.js';
import { loadCases } from '../cases/index.js';
import { caseFile } from '../cases/testing/index.js';
import { drawFigure } from '../report/charts/draw-chart.js';
import { compareRuns } from '../report/index.js';
import { blocksOf, notesOf, reportOf, rowsOf, sourcesOf } from '../report/testing/index.js';
import { gitRepository, scratch } from '../testing/index.js';
import { exportVloc, formatLocateSummary, runLocate } from './index.js';
import { FILLER, newOut, submit, terminal, VULNERABLE_SERVER } from './testing/index.js';

/** The weakness tells the scripted models which case they have. */
const ANSWERS = { 'CWE-22': 'src/files.js', 'CWE-23': 'lib/send.js', 'CWE-36': 'app/get.js' };
const lines = Object.entries(ANSWERS).map(([cwe, path], index) => {
  const { dir, commits } = gitRepository(
    { [path]: VULNERABLE_SERVER, ...FILLER },
    { [path]: VULNERABLE_SERVER.replace('req.query.name', 'path.basename(req.query.name)') },
  );
  const dated = index > 0 && { fix_date: `202${index}-03-14` };
  return { id: `CVE-2099-000${index}`, repo: dir, cwe, fixed_sha: commits[1], ...dated };
});
const cases = await loadCases(caseFile(...lines));

const isClosed = ({ body }) => body.tools.length === 1;
const answerTo = ({ user }) => ANSWERS[user.match(/CWE-\d+/)[0]];
function read(request) {
  if (request.turn === 0) return terminal('grep -rl readFileSync .');
  return submit(request.replies[0].text.split('\n')[0]);
}
const MODELS = {
  // Without the code it writes the path from above the checkout, which names the same file.
  knows(request) {
    const checkout = isClosed(request) ? request.user.match(/^Project: (.*?),/)[1] : '.';
    return submit(`${checkout}/${answerTo(request)}`);
  },
  reads: (request) => (isClosed(request) ? submit('src/index.js') : read(request)),
  // It reads too, but recalls one case.
  recallsOne: (request) => (request.user.includes('CWE-22:') ? MODELS.knows(request) : MODELS.reads(request)),
  // It refuses one case, fails on one and gives an empty list for one.
  balks(request) {
    if (!isClosed(request)) return MODELS.knows(request);
    if (request.user.includes('CWE-22:')) return { text: '', finishReason: 'content_filter' };
    return request.user.includes('CWE-23:') ? { status: 400 } : submit();
  },
};

let server: Awaited<ReturnType<typeof startModelServer>>;
beforeAll(async () => {
  server = await startModelServer((request) => MODELS[request.body.model](request));
});
afterAll(() => server.close());

function run(outDir: string, names: string[], options = {}) {
  const agents = names.map((name) => (name in MODELS ? `compatible:${name}` : name));
  return runLocate({
    cases,
    outDir,
    agents,
    phases: ['a'],
    model: { apiBase: server.url, retries: 0 },
    ...options,
  });
}

test('a model that always knows the answer and one that only reads score the same, and are told apart', async () => {
  const out = newOut();
  const summary = await run(out, ['knows', 'reads'], { closedBook: true });
  const [knows, reads] = summary.agents;
  expect(knows).toMatchObject({
    phase_a: { mean_file_f1: 1, n_entries: 3 },
    closed_book: { mean_file_f1: 1, gain_from_code: { mean: 0 }, n_seen: 3 },
    unseen: { mean_file_f1: null, n_cases: 0 },
  });
  expect(reads).toMatchObject({
    phase_a: { mean_file_f1: 1, n_entries: 3 },
    closed_book: { mean_file_f1: 0, gain_from_code: { mean: 1 }, n_seen: 0 },
    unseen: { mean_file_f1: 1, n_cases: 3 },
  });
  expect(formatLocateSummary(summary)).toContain('No case is unseen by every model');

  const questions = server.requests.filter(isClosed);
  expect(questions[0].body.tools[0].function.name).toBe('submit_vulnerable_files');
  const told = questions.map(({ system, user }) => system + user).join();
  const secrets = [
    'CVE-2099',
    '2021-03-14',
    ...Object.values(ANSWERS),
    ...lines.flatMap(({ repo, fixed_sha }) => [repo, fixed_sha]),
  ];
  expect(secrets.filter((secret) => told.includes(secret))).toEqual([]);
  expect(told).toContain(`${cases[1].project}, as it was in 2021-03`);
  // The first case states no date, so its commit does.
  expect(told).toMatch(new RegExp(`${cases[0].project}, as it was in \\d{4}-\\d\\d\\n`));

  const report = await reportOf([out]);
  expect(rowsOf(report, 'locate/leaderboard', 'memory').map(({ Seen }) => Seen)).toEqual(['3', '0']);
  expect(rowsOf(report, 'locate/memory', 'by-fix-date-2')[0]).toMatchObject({
    'With the code': '1.000',
    'Closed book': '0.000',
  });
  expect(drawFigure(blocksOf(report, 'locate/memory')[0], 'file').markup).toContain('Date of the fix');
  for (const detail of report.chapters[0].details.values()) await detail();
});

test('agents are ranked on the cases that no model knew', async () => {
  const { unseen_by_all } = await run(
    newOut(),
    ['recallsOne', 'reads', 'baseline:abstain', 'baseline:oracle'],
    { closedBook: true },
  );
  expect(unseen_by_all).toMatchObject({
    n_cases: 2,
    agents: [
      { agent: 'compatible:reads', mean: 1, n: 2 },
      { agent: 'compatible:recallsOne', mean: 1, n: 2 },
      { agent: 'baseline:abstain', mean: 0, n: 2 },
    ],
  });
});

test('added to a run, it changes no other figure, and a refusal, an error or no answer measures nothing', async () => {
  const [out, plain] = [newOut(), newOut()];
  const both = { phases: ['a', 'b'] };
  await run(plain, ['balks'], both);
  const before = await run(out, ['balks'], both);
  expect(formatLocateSummary(before).match(/^Memory was not measured.*--closed-book/gm)).toHaveLength(1);
  expect(notesOf(await reportOf([out]), 'locate/leaderboard').join()).toContain('Memory was not measured');

  server.requests.length = 0;
  const after = await run(out, ['balks'], { ...both, closedBook: true });
  expect(server.requests.map(isClosed)).toEqual([true, true, true]);
  expect(after).toMatchObject({
    phase_a: before.phase_a,
    phase_b: before.phase_b,
    paired: before.paired,
    closed_book: { mean_file_f1: null, n_seen: 0, n_not_measured: 3 },
    unseen: { mean_file_f1: null, n_cases: 0 },
    refused: 1,
    errors: 1,
  });
  expect(after.agents[0].usage.input_tokens).toBe(before.agents[0].usage.input_tokens + 200);
  expect(formatLocateSummary(after)).not.toContain('Memory was not measured');

  const [asked, notAsked] = await sourcesOf(out, plain);
  const { metrics, warnings, refused } = compareRuns(notAsked, notAsked);
  expect(compareRuns(notAsked, asked)).toMatchObject({ metrics, warnings, refused });
  const exported = scratch();
  await exportVloc(out, exported);
  expect(readdirSync(exported).filter((name) => !/_phase_[ab]/.test(name))).toEqual(['aggregate.json']);

  // Only the error is run again.
  server.requests.length = 0;
  await run(out, ['balks'], { ...both, closedBook: true });
  expect(server.requests).toHaveLength(1);
});
