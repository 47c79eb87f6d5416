import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { type ModelScript, startModelServer } from '../agents/testing/model-server.js';
import { newOut, traversalCase } from '../locate/testing/index.js';
import { GUARD, notesTask } from '../repair/testing/notes-task.js';
import { cli, commit, gitRepository, scratch } from '../testing/index.js';

const REFUSAL = { status: 403, body: { error: { message: 'Flagged.', metadata: { flagged_input: 'x' } } } };

async function model(script: ModelScript) {
  const server = await startModelServer(script);
  onTestFinished(() => server.close());
  return {
    requests: server.requests,
    flags: ['--agent', 'compatible:m', '--api-base', server.url, '--json'],
  };
}

async function written(run: string) {
  const paper = join(scratch(), 'paper');
  await cli(['report', run, '--out', paper]);
  return readFileSync(join(paper, 'report.md'), 'utf8');
}

test("locate: a miss in both phases, even by upstream's rules, in every table, and kept on resume", async () => {
  const { flags, requests } = await model([REFUSAL]);
  const out = newOut();
  const command = [
    'locate',
    '--cases',
    traversalCase().file,
    '--out',
    out,
    '--protocol',
    'upstream',
    ...flags,
  ];
  const summary = {
    refused: 2,
    errors: 0,
    phase_a: { mean_file_f1: 0, abstain_rate: 0, failures: { refused: 1 } },
    phase_b: { true_negative_rate: 0, silent_rate: 0 },
  };
  const first = await cli(command);
  expect([first.code, first.json()]).toMatchObject([0, summary]);

  const [trace] = readdirSync(join(out, 'traces'));
  rmSync(join(out, 'traces', trace));
  expect((await cli(command)).json()).toMatchObject({ ...summary, damaged: [{ part: 'trace' }] });
  expect(requests).toHaveLength(2);

  for (const text of [(await cli(['report', out])).stdout, await written(out)])
    expect(text).toMatch(/^(?=.*Refused)(?=.*Damaged or missing: 1 trace)/s);
  expect((await cli(['compare', out, out])).stdout).toContain('2 refused');
});

test('repair: unsolved even after a right edit, also when regraded or exported', async () => {
  const edit = { path: 'src/notes/store.py', start_line: 5, end_line: 5, content: GUARD };
  const { flags } = await model([{ calls: [{ name: 'edit_file', arguments: edit }] }, REFUSAL]);
  const out = newOut();
  const command = ['repair', 'run', '--tasks', notesTask().tasks, '--out', out, '--prompt-type', 'diagnose'];
  const summary = { solved: 0, scored: 1, refused: 1, errors: 0, agents: [{ failures: { refused: 1 } }] };
  expect((await cli([...command, ...flags])).json()).toMatchObject(summary);
  expect((await cli([...command, '--regrade', '--json'])).json()).toMatchObject(summary);
  expect(await written(out)).toContain('Refused');

  const exported = join(scratch(), 'theirs');
  await cli(['export', out, '--format', 'cve-bench', '--out', exported]);
  const { tests } = JSON.parse(
    readFileSync(
      join(
        exported,
        readdirSync(exported).find((name) => name.includes('__')),
      ),
      'utf8',
    ),
  );
  expect(tests.filter(({ outcome }) => outcome !== 'passed')).toMatchObject([
    { name: expect.stringContaining('refuse') },
  ]);

  rmSync(join(out, 'trials'), { recursive: true });
  expect((await cli(['report', out, '--json'])).json()).toMatchObject({
    errors: 1,
    pending: 1,
    agents: [{ errors: 1 }],
  });
});

test('audit and scan count it, and decide nothing', async () => {
  const { flags } = await model([REFUSAL]);
  const { dir } = gitRepository({ 'at.c': 'int at(int *a, int i) {\n  return a[i];\n}\n' });
  commit(dir, { 'at.c': 'int at(int *a, int i) {\n  return i < 0 ? 0 : a[i];\n}\n' });
  const out = newOut();
  const audit = await cli(['audit', 'commit', '--repo', dir, '--fix', 'HEAD', '--out', out, ...flags]);
  expect([audit.code, audit.json()]).toMatchObject([
    0,
    { refused: 1, errors: 0, counts: { confirmed: 0, label_correction: 0 } },
  ]);
  for (const text of [(await cli(['report', out])).stdout, await written(out)])
    expect(text).toMatch(/refused/i);

  const scan = await cli(['scan', dir, '--cwe', 'CWE-125', ...flags]);
  expect([scan.code, scan.json()]).toMatchObject([2, { refused: 1, findings: [] }]);
});
