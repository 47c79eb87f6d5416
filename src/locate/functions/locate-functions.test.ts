import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startModelServer } from '../../agents/testing/model-server.js';
import { loadCases } from '../../cases/index.js';
import { caseFile } from '../../cases/testing/index.js';
import { packagePath } from '../../host/index.js';
import { cli, gitRepository, scratch } from '../../testing/index.js';
import { exportVloc, formatLocateSummary, readLocateRun, runLocate, summarizeLocate } from '../index.js';
import { newOut, VULNERABLE_SERVER } from '../testing/index.js';

const padded = (name, lines) => `function ${name}() {\n${'  count += 1;\n'.repeat(lines)}}\n`;
const server = `${VULNERABLE_SERVER}${padded('status', 1)}`;
const { dir, commits } = gitRepository(
  {
    'src/server.js': server,
    'src/big.js': ['first', 'second', 'third'].map((name, at) => padded(name, 40 - at)).join(''),
    'test/big.test.js': padded('huge', 100),
  },
  { 'src/server.js': server.replace('req.query.name', 'path.basename(req.query.name)') },
);
const line = { id: 'one', repo: dir, cwe: ['CWE-22'], fixed_sha: commits[1] };
const LABEL = 'src/server.js::download';

async function run(options, fields = {}) {
  const outDir = options.outDir ?? newOut();
  const cases = await loadCases(caseFile({ ...line, ...fields }));
  const summary = await runLocate({ cases, outDir, granularity: 'function', phases: ['a'], ...options });
  const { trials } = await readLocateRun(outDir);
  return { summary, trials, outDir, submitted: trials.map(({ result }) => result?.submitted) };
}

const submit = (ranked_functions) => ({
  calls: [{ name: 'submit_vulnerable_functions', arguments: { ranked_functions } }],
});

test('the baselines and static answer with functions', async () => {
  const agents = ['baseline:oracle', 'baseline:largest', 'baseline:abstain', 'baseline:bm25', 'static'];
  const { submitted, summary } = await run({ agents }, { audited_functions: ['src/server.js::download'] });
  const largest = ['first', 'second', 'third'].map((name) => `src/big.js::${name}`);
  expect(submitted.slice(0, 4)).toEqual([[LABEL], largest, [], [LABEL]]);
  expect(submitted[4][0]).toBe(LABEL);
  expect(summary.agents.find(({ agent }) => agent === 'baseline:oracle').phase_a).toMatchObject({
    mean_file_f1: 1,
    audited_file_f1: { mean: 1 },
    trivial_file_f1: 0,
  });
});

test("an analyser's results count for their functions", async () => {
  const results = [5, 6, 1, 2].map((startLine) => ({
    message: { text: 'found' },
    locations: [{ physicalLocation: { artifactLocation: { uri: 'src/server.js' }, region: { startLine } } }],
  }));
  const log = join(scratch({ log: JSON.stringify({ version: '2.1.0', runs: [{ results }] }) }), 'log');
  const { submitted } = await run({ agents: [`sarif:cat ${log}`] });
  expect(submitted).toEqual([['src/server.js::(in no function)', LABEL]]);
});

test('a model is asked for functions, with the code and without it, and the report speaks of them', async () => {
  const models = await startModelServer([
    submit([
      { file: '/workspace/repo/src/server.js', name: 'exports.download', line: '5' },
      { file: './src/server.js', name: 'download()', line: null },
      'src/big.js::download',
      { file: '../outside.js', name: 'download' },
    ]),
  ]);
  const model = { apiBase: models.url, retries: 0 };
  const { submitted, summary, outDir } = await run({
    agents: ['compatible:m'],
    model,
    closedBook: true,
  }).finally(models.close);
  const expected = [LABEL, 'src/big.js::download (not found)', '../outside.js::download (not found)'];
  expect(submitted).toEqual([expected, expected]);
  expect(summary).toMatchObject({ phase_a: { mean_file_f1: 0.5 }, closed_book: { mean_file_f1: 0.5 } });
  const text = formatLocateSummary(summary);
  expect(text).not.toContain('File F1');
  const [titles, row] = text.split('\n');
  expect(row.length).toBe(titles.length);
  expect(models.requests).toHaveLength(2);
  for (const request of models.requests.map((one) => JSON.stringify(one))) {
    expect(request).toContain('submit_vulnerable_functions');
    expect(request).not.toContain('submit_vulnerable_files');
  }

  const report = newOut();
  expect((await cli(['report', outDir, '--out', report])).code).toBe(0);
  const pages = readdirSync(report, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8'))
    .join('');
  expect(pages).toContain('Function F1');
  expect(pages).not.toMatch(/File F1|file.f1/);
});

test('a fix that changes no function is unscored in both phases', async () => {
  const fix = gitRepository({ 'a.js': 'exports.most = 9;\n' }, { 'a.js': 'exports.most = 1;\n' });
  const { trials } = await run({ phases: ['a', 'b'] }, { repo: fix.dir, fixed_sha: fix.commits[1] });
  const unscored = { status: 'error', error: expect.stringContaining('no existing named function') };
  expect(trials).toMatchObject([unscored, unscored]);
});

test('a run resumes, but not as one of files, and is no result of VLoc Bench', async () => {
  const agents = ['baseline:oracle'];
  const { outDir, trials } = await run({ agents });
  expect((await run({ agents, outDir })).trials).toEqual(trials);
  await expect(run({ agents, outDir, granularity: 'file' })).rejects.toThrow('vulntrial-functions');
  await expect(run({ agents, protocol: 'upstream' })).rejects.toThrow('only for files');
  await expect(exportVloc(outDir, newOut())).rejects.toThrow('only for files');
});

test('the JSON has no File F1, and compare sets no run of functions against one of files', async () => {
  const functions = newOut();
  const args = ['locate', '--cases', caseFile(line), '--agent', 'baseline:largest', '--out', functions];
  const { stdout } = await cli([...args, '--granularity', 'function', '--json']);
  expect(JSON.parse(stdout).phase_a.mean_function_f1).toBe(0);
  expect(stdout).not.toContain('file_f1');

  const files = await run({ agents: ['baseline:largest'], granularity: 'file', phases: ['a', 'b'] });
  expect((await cli(['compare', functions, files.outDir])).stderr).toContain('Nothing pairs');
});

test('a stored run of functions opens', async () => {
  expect(await summarizeLocate(packagePath('fixtures/stored/functions'))).toMatchObject({
    protocol: 'vulntrial-functions',
    scored: 2,
    phase_a: { precision: 0.5, recall: 1 },
  });
});
