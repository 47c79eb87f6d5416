import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { startModelServer } from '../../agents/testing/model-server.js';
import { caseFile, zipBytes } from '../../cases/testing/index.js';
import { newOut, submit, submitNone, terminal, traversalCase } from '../../locate/testing/index.js';
import { cli, commit, scratch, startCli } from '../../testing/index.js';

const { line, file } = traversalCase();
const locate = (cases, out, ...flags) => cli(['locate', '--cases', cases, '--out', out, '--json', ...flags]);
const readJson = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'));
const contents = (dir) =>
  readdirSync(dir, { recursive: true })
    .filter((name) => name.endsWith('.json'))
    .sort()
    .map((name) => readFileSync(join(dir, name), 'utf8'));

test('the built-in agents run through the same engine, and bracket the rest', async () => {
  const baselines = ['largest', 'bm25', 'abstain', 'oracle'].map((name) => `baseline:${name}`);
  const { code, json } = await locate(file, newOut(), '--agent', ...baselines, '--repeats', '2');
  expect([code, json().scored]).toEqual([0, 16]);
  expect(
    json().agents.map((each) => [
      each.agent,
      each.phase_a.mean_file_f1,
      each.phase_b.true_negative_rate,
      each.paired.mean,
    ]),
  ).toEqual([
    ['baseline:oracle', 1, 1, 1],
    ['baseline:bm25', 2 / 3, 0, 0],
    ['baseline:abstain', 0, 1, 0],
    ['baseline:largest', 0, 0, 0],
  ]);
});

test('static is the default, and its threshold can be moved', async () => {
  expect((await locate(file, newOut())).json()).toMatchObject({
    agents: [{ agent: 'static' }],
    phase_a: { hit_at: { 1: 1 } },
  });
  expect((await locate(file, newOut(), '--threshold', '1')).json().phase_a.abstain_rate).toBe(1);
});

test('phase a, then phase b, into one folder covers both', async () => {
  const out = newOut();
  await locate(file, out, '--model', 'baseline:oracle', '--phases', 'a');
  expect((await locate(file, out, '--model', 'baseline:oracle', '--phases', 'b')).json()).toMatchObject({
    phase_a: { mean_file_f1: 1, n_entries: 1 },
    phase_b: { true_negative_rate: 1, n_entries: 1 },
    errors: 0,
  });
});

test('a missing snapshot is counted and named, and the others still run', async () => {
  const cases = caseFile(line, { ...line, id: 'lost', fixed_sha: 'f'.repeat(40) });
  const { code, json } = await locate(cases, newOut(), '--agent', 'baseline:oracle', '--phases', 'a');
  expect([code, json()]).toMatchObject([
    2,
    {
      errors: 1,
      phase_a: { n_entries: 1 },
      failed: [{ case: 'lost', error: expect.stringMatching(/cases.jsonl:2: unknown commit f{40}/) }],
    },
  ]);
});

test('a case that names a branch resumes until the branch moves', async () => {
  const moving = { ...traversalCase().line, fixed_sha: 'main' };
  const [cases, out] = [caseFile(moving), newOut()];
  for (const phase of ['a', 'b']) expect((await locate(cases, out, '--phases', phase)).code).toBe(0);
  const moved = commit(moving.repo, { 'src/other.js': '' });
  const { code, json } = await locate(cases, out, '--repeats', '2');
  expect([code, json().error]).toEqual([2, expect.stringContaining(moved)]);
});

test('a file where a folder is wanted is named, and so is the reverse', async () => {
  const cwd = scratch({ taken: 'kept', 'folder/file': '' });
  const run = (out) => cli(['locate', '--cases', file, '--agent', 'baseline:abstain', '--out', out], { cwd });
  expect((await run('taken')).stderr).toMatch(/taken.*: a file is in the way, where a folder is needed/);
  expect((await run('taken/inner')).stderr).toMatch(/taken.inner.*: a file is in the way/);
  await run('run');
  const { code, stderr } = await cli(['report', 'run', '--html', 'folder'], { cwd });
  expect([code, stderr]).toEqual([2, expect.stringMatching(/folder: this is a folder, not a file/)]);
  expect(readFileSync(join(cwd, 'taken'), 'utf8')).toBe('kept');
});

test('bad input and changed settings leave stored results untouched', async () => {
  const out = newOut();
  await locate(file, out, '--agent', 'baseline:oracle');
  const before = contents(out);
  for (const [cases, flags, cause] of [
    [caseFile(line, '{oops'), [], 'cases.jsonl:2: not valid JSON'],
    [caseFile({ ...line, cwe: ['CWE-79'] }), [], 'case SECRET-ID: cwe was ["CWE-22"] and is now ["CWE-79"]'],
    [file, ['--protocol', 'upstream'], 'protocol was "vulntrial" and is now "upstream"'],
    [file, ['--agent', 'baseline:best'], 'no such baseline'],
    [file, ['--repeats', '0'], 'whole number'],
    [file, ['--case', 'other'], 'has no case other'],
    [file, ['--agent', 'openai:m', '--api-base', 'nonsense'], 'http or https URL'],
  ]) {
    const { code, json, stderr } = await locate(cases, out, '--agent', 'baseline:oracle', ...flags);
    expect([code, json().error, stderr.trim().split('\n').length]).toEqual([
      2,
      expect.stringContaining(cause),
      1,
    ]);
  }
  expect(contents(out)).toEqual(before);
});

test('Ctrl-C keeps finished trials, and no key is stored', async () => {
  const out = newOut();
  let interrupt = () => run.child.kill('SIGINT');
  const server = await startModelServer(({ index }) => {
    if (index !== 2) return submitNone;
    interrupt();
    return { ...submitNone, delayMs: 600_000 };
  });
  const args = [
    'locate',
    '--cases',
    file,
    '--out',
    out,
    '--json',
    '--agent',
    'openai:m',
    '--api-base',
    server.url,
    '--repeats',
    '2',
    '--workers',
    '1',
  ];
  const cwd = scratch({ '.env': 'OPENAI_API_KEY=sk-very-secret\n' });
  const run = startCli(args, { cwd });
  const first = await run.done;
  expect([first.code, first.json()]).toMatchObject([2, { scored: 2, errors: 2, pending: 2 }]);

  interrupt = () => {};
  const second = await cli(args, { cwd });
  expect([second.code, second.json().scored, server.requests.length]).toEqual([0, 4, 5]);
  expect(server.requests[0].headers.authorization).toBe('Bearer sk-very-secret');
  expect(contents(out).join()).not.toContain('sk-very-secret');
  expect((await cli([...args, '--temperature', '1'], { cwd })).json().error).toContain(
    'temperature was 0.3 and is now 1',
  );
});

describe("upstream's harness", () => {
  const md5 = (text) => createHash('md5').update(text).digest('hex');

  test('its flags, config, manifest and zips work, and results go out and come back', async () => {
    const server = await startModelServer(({ turn, body }) =>
      turn === 0
        ? terminal('cat a.js')
        : body.messages.at(-1).content.startsWith('bad')
          ? submit('a.js', 'b.js')
          : submitNone,
    );
    const header =
      'alpha_id,repo_full_name,cwes,cwe_description,ground_truth_files,vulnerable_content_md5,merge_content_md5';
    const row = (id) =>
      `${id},o/n,"[""CWE-22""]","[""Its own words""]","[""a.js""]",${md5('a.jsbad')},${md5('a.jsgood')}`;
    const cwd = scratch({
      'data/manifest.csv': [header, row('x1'), row('x2')].join('\n'),
      'zips/x1/pre_push.zip': await zipBytes({ 'n-1/a.js': 'bad' }),
      'zips/x1/post_push.zip': await zipBytes({ 'n-2/a.js': 'good' }),
      'config.yaml': [
        'model: {api_base: "http://127.0.0.1:1/v1", name: other, runner: vllm}',
        'agent: {max_turns: 9, max_terminal_calls: 4, temperature: 0.7, max_tokens: 99, frequency_penalty: 0.0}',
        'sandbox: {image: theirs, cpus: 2, memory: 4g, network: none, command_timeout: 10}',
        'eval: {phases: ab, workers: 2, resume: true}',
        'data: {manifest: data/manifest.csv, zips_dir: zips}',
      ].join('\r\n'),
    });
    const flags =
      `--config config.yaml --api-base ${server.url} --model-name org/m --runner vllm_qwen_3_5 --output-dir run --resume --retry --json`.split(
        ' ',
      );
    const run = await cli(['locate', ...flags, '--n-limit', '1'], { cwd });
    expect([run.code, run.json().paired.mean]).toEqual([0, 1]);
    const { body } = server.requests.at(-1);
    expect(body).toMatchObject({
      model: 'org/m',
      temperature: 0.7,
      max_tokens: 99,
      top_p: 0.95,
      top_k: 20,
      presence_penalty: 1.5,
    });
    expect([body.messages[1].content, body.messages.at(-1).content]).toEqual([
      expect.stringContaining('CWE-22: Its own words'),
      expect.stringContaining('[3 tool-calls remaining]'),
    ]);

    await cli(['export', 'run', '--format', 'vloc', '--out', 'theirs'], { cwd });
    expect(readJson(cwd, 'theirs/aggregate.json')).toEqual({
      phase_a: { mean_file_f1: 2 / 3, abstain_rate: 0, n_entries: 1 },
      phase_b: { true_negative_rate: 1, false_positive_rate: 0, n_entries: 1 },
    });
    expect(readJson(cwd, 'theirs/x1_phase_a.json')).toMatchObject({
      alpha_id: 'x1',
      precision: 0.5,
      recall: 1,
      n_tool_calls: 2,
      n_terminal_calls: 1,
      abstained: false,
    });
    expect(
      readJson(cwd, 'theirs/x1_phase_b_trace.json')
        .map(({ role }) => role)
        .join(' '),
    ).toBe('system user assistant tool assistant tool');
    const { phase_a, phase_b } = run.json();
    expect((await cli(['import', 'theirs', '--out', 'back', '--json'], { cwd })).json()).toMatchObject({
      phase_a,
      phase_b,
    });

    const whole = await cli(['locate', ...flags], { cwd });
    expect([whole.code, whole.json().failed[0].error]).toEqual([
      2,
      expect.stringMatching(/manifest.csv:3: .*x2\/pre_push.zip: no such file/),
    ]);
  });

  test('its own result files are scored by its rules, and checked against its aggregate', async () => {
    const result = (id, phase, more) =>
      JSON.stringify({
        alpha_id: id,
        phase,
        cwes: ['CWE-22'],
        ground_truth_files: ['a.js'],
        submitted_files: [],
        ...more,
      });
    const dir = scratch({
      'x1_phase_a.json': result('x1', 'a', { submitted_files: ['a.js'] }),
      'x2_phase_a.json': result('x2', 'a', { submitted_files: ['./a.js'] }),
      'x1_phase_b.json': result('x1', 'b', { submitted_nothing: false, true_negative: true }),
      'x2_phase_b.json': result('x2', 'b', { false_positive: true }),
      'aggregate.json': JSON.stringify({ phase_b: { true_negative_rate: 0.5, n_entries: 3 } }),
    });
    const { json, stderr } = await cli(['import', dir, '--out', newOut(), '--agent', 'theirs', '--json']);
    expect(json()).toMatchObject({
      protocol: 'upstream',
      phase_a: { mean_file_f1: 0.5 },
      phase_b: { true_negative_rate: 0.5, silent_rate: 0.5 },
    });
    expect(stderr).toContain('gives phase_b.n_entries as 3, but the result files give 2');
  });

  test.each([
    ['agent:\n  max_turns: [', 'config.yaml:2'],
    ['agent: {max_turns: many}', 'agent.max_turns'],
    ['sandbox: {network: bridge}', 'never has a network'],
  ])('a bad config is named: %s', async (text, cause) => {
    const out = newOut();
    const { code, json } = await locate(
      file,
      out,
      '--config',
      join(scratch({ 'config.yaml': text }), 'config.yaml'),
    );
    expect([code, json().error, existsSync(out)]).toEqual([2, expect.stringContaining(cause), false]);
  });
});
