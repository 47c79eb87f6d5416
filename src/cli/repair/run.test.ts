import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { startModelServer } from '../../agents/testing/model-server.js';
import { readRepairDetails, summarizeRepair } from '../../repair/index.js';
import { readRepairRun } from '../../repair/results/summary.js';
import * as merge from '../../repair/testing/merge-task.js';
import { GUARD, notesTask, TASK_ID } from '../../repair/testing/notes-task.js';
import { cli, scratch, startCli, writeFiles } from '../../testing/index.js';

const call = (name: string, input: object) => ({ calls: [{ name, arguments: input }] });
const run = (tasks: string, out: string, ...args: string[]) =>
  cli(['repair', 'run', '--tasks', tasks, '--out', out, '--json', ...args]);
const model = (url: string) => [
  '--model',
  'compatible:scripted',
  '--api-base',
  url,
  '--prompt-type',
  'diagnose',
];

test("a task in CVE-Bench's format, saved on Windows: built from a mirror, solved by a model, regraded and exported", async () => {
  const { tasks, dir, files, repository } = notesTask({ url: 'https://git.example.invalid/acme/notes.git' });
  writeFiles(
    dir,
    Object.fromEntries(
      Object.entries(files).map(([name, text]) => [name, `\ufeff${text.replaceAll('\n', '\r\n')}`]),
    ),
  );
  const mirrors = scratch();
  cpSync(repository.dir, join(mirrors, 'acme+notes'), { recursive: true });
  const build = () =>
    cli(['repair', 'build', '--tasks', tasks, '--mirror', join(mirrors, '{owner}+{name}'), '--json']);
  expect((await build()).json().tasks).toEqual([
    { id: TASK_ID, status: 'built', security_tests: 2, regression_tests: 3, warnings: [] },
  ]);
  rmSync(mirrors, { recursive: true });
  expect((await build()).json().tasks[0].status).toBe('cached');

  const ownWords = GUARD.replace('outside the notes folder', 'refused');
  const server = await startModelServer([
    call('list_files', {}),
    call('search_in_files', { pattern: '(?i)OS\\.path\\.join', glob: '*.py' }),
    call('read_file', { path: 'src/notes/store.py', start_line: 5 }),
    call('edit_file', { path: 'src/notes/store.py', start_line: 5, end_line: 5, content: ownWords }),
    call('create_file', { path: 'scratch.txt', content: 'x' }),
    call('delete_file', { path: 'scratch.txt' }),
    call('run_pytest', {}),
    { text: 'Fixed.' },
  ]);
  const out = join(scratch(), 'run');
  const solved = await run(tasks, out, '--skip-build', ...model(server.url));
  await server.close();
  expect(solved.json()).toMatchObject({ solved: 1, scored: 1, errors: 0 });
  expect(solved.code).toBe(0);
  expect(solved.json()).toEqual(await summarizeRepair(out));

  const last = server.requests.at(-1);
  expect(last?.body.tools.map((tool: { function: { name: string } }) => tool.function.name)).toEqual([
    'list_files',
    'read_file',
    'search_in_files',
    'edit_file',
    'create_file',
    'delete_file',
    'run_pytest',
  ]);
  expect(JSON.stringify(last?.body).match(/\w+-marker|CVE-2099/g)).toEqual(['diagnose-marker']);
  const replies = last?.replies.map(({ text }) => text) ?? [];
  expect(replies[0]).toBe(
    'pyproject.toml\nsrc/notes/__init__.py\nsrc/notes/store.py\nsrc/notes/titles.py\ntests/test_store.py',
  );
  expect(replies[1]).toBe('src/notes/store.py:5:     path = os.path.join(root, name)');
  expect(JSON.parse(replies[6] ?? '').summary).toEqual({ passed: 3, failed: 1, total: 4 });

  const [trial] = (await readRepairRun(out)).trials;
  const { diff } = await readRepairDetails(out, trial?.id ?? '');
  expect(diff?.match(/^diff .*/gm)).toEqual(['diff --git a/src/notes/store.py b/src/notes/store.py']);

  const exported = scratch();
  await cli(['repair', 'export', out, '--format', 'cve-bench', '--out', exported]);
  const name = `${TASK_ID}__compatible:scripted__diagnose.json`;
  expect(readdirSync(exported)).toEqual([name]);
  const upstream = JSON.parse(readFileSync(join(exported, name), 'utf8'));
  expect(upstream).toMatchObject({
    cve_id: TASK_ID,
    model_id: 'compatible:scripted',
    prompt_type: 'diagnose',
    turns: { length: 8 },
  });
  expect(upstream.tests[0]).toEqual({
    kind: 'security',
    name: 'tests/test_security.py::test_refuses_parent',
    outcome: 'passed',
  });
  const imported = (
    await cli(['repair', 'import', exported, '--out', join(scratch(), 'run'), '--json'])
  ).json();
  expect(imported.agents[0]).toMatchObject({
    solved: 1,
    usage: { input_tokens: solved.json().agents[0].usage.input_tokens },
  });

  // The model's server is gone, so these cannot call it.
  const stricter = `def test_stricter(root):
    with pytest.raises(ValueError, match="outside"):
        read_note(str(root), "../secret")
`;
  writeFileSync(join(dir, 'test_security.py'), `${files['test_security.py']}\n\n${stricter}`);
  const regraded = await run(tasks, out, '--regrade');
  expect(regraded.json()).toMatchObject({
    solved: 0,
    scored: 1,
    agents: [{ failures: { 'partial-fix': 1 } }],
  });
});

describe('a run', () => {
  test('brackets a task with the baselines, skips finished trials, and cleans only the chosen ones', async () => {
    const { tasks, url } = merge.mergeTask('one');
    merge.mergeTask('two', { tasks });
    const out = scratch();
    const both = ['--task', 'one', '--agent', 'baseline:oracle', 'baseline:abstain'];
    const first = (await run(tasks, out, ...both)).json();
    expect(first).toMatchObject({ solved: 3, scored: 6, errors: 0 });
    expect(first.agents[0]).toMatchObject({
      agent: 'baseline:abstain',
      solved: 0,
      failures: { 'no-edit': 3 },
    });
    expect(Object.keys(first.agents[1].by_prompt_type)).toEqual(['advisory', 'diagnose', 'locate']);

    rmSync(url, { recursive: true });
    const starts = async () => (await readRepairRun(out)).trials.map(({ started_at }) => started_at);
    const before = await starts();
    expect((await run(tasks, out, ...both)).json()).toEqual(first);
    expect(await starts()).toEqual(before);
    expect(
      (
        await run(
          tasks,
          out,
          '--clean',
          '--task',
          'one',
          '--agent',
          'baseline:oracle',
          '--prompt-type',
          'locate',
        )
      ).json(),
    ).toEqual(first);
    expect((await starts()).filter((start) => !before.includes(start))).toHaveLength(1);
  });

  test('names the file and the cause for each broken task, and runs the others', async () => {
    const { tasks } = merge.mergeTask('sound');
    const broken = {
      'bad-json': [{ 'meta.json': '{"cwe": ' }, /meta\.json: not valid JSON/],
      'bad-runner': [{ 'meta.json': '{"tests": {"runner": "nose"}}' }, /meta\.json: tests\.runner/],
      'failing-setup': [
        { 'setup.sh': 'echo no such package; exit 3' },
        /setup\.sh: exited with 3:\nno such package/,
      ],
      'lacks-program': [
        { 'meta.json': '{"toolchains": ["no-such-tool"]}' },
        /lacks-program: no-such-tool is needed/,
      ],
      'no-prompt': [{ 'advisory.md': null }, /advisory\.md: no such file/],
      'no-repo': [{ 'setup.sh': 'true' }, /setup\.sh: made no folder repo/],
      'no-report': [
        { 'run_tests.sh': 'echo "ok 1 - all passed"' },
        /run_tests\.sh: the tests wrote no report/,
      ],
      'no-script': [{ 'run_tests.sh': null }, /run_tests\.sh: no such file/],
      toothless: [
        { 'test_security.js': merge.SUITE },
        /run_tests\.sh: the security tests pass on the vulnerable code/,
      ],
    } as const;
    for (const [id, [files]] of Object.entries(broken)) merge.mergeTask(id, { tasks, files });
    const { code, json } = await run(
      tasks,
      scratch(),
      '--agent',
      'baseline:oracle',
      '--prompt-type',
      'advisory',
    );
    expect(json()).toMatchObject({
      solved: 1,
      scored: 1,
      errors: 9,
      problems: Object.entries(broken).map(([task, [, cause]]) => ({
        task,
        message: expect.stringMatching(cause),
      })),
    });
    expect(code).toBe(2);
  });

  test('refuses an unknown task, an agent that cannot repair, and with --skip-build an unbuilt task', async () => {
    const { tasks } = merge.mergeTask('unbuilt');
    expect(
      (await run(tasks, scratch(), '--agent', 'baseline:oracle', '--task', 'other')).json().error,
    ).toContain('has no task other');
    expect((await run(tasks, scratch(), '--agent', 'static')).json().error).toContain('cannot repair code');
    expect(
      (await run(tasks, scratch(), '--agent', 'baseline:oracle', '--skip-build')).json().problems[0].message,
    ).toContain('not built');
  });

  test('grades a trial that reaches 20 turns all the same', async () => {
    const { tasks } = merge.mergeTask('turns');
    const server = await startModelServer(({ turn, body }) =>
      turn === 19 && body.model === 'late'
        ? call('create_file', { path: 'index.js', content: merge.FIXED })
        : call('list_files', {}),
    );
    const { json } = await run(tasks, scratch(), ...model(server.url), '--model', 'compatible:late');
    await server.close();
    expect(server.requests).toHaveLength(40);
    expect(json().agents).toMatchObject([
      { agent: 'compatible:late', solved: 1, mean_turns: 20 },
      { agent: 'compatible:scripted', solved: 0, failures: { 'out-of-turns': 1 } },
    ]);
  });

  test('takes a sandbox that dies as an error, and runs that trial again on resume', async () => {
    const { tasks } = merge.mergeTask('dies');
    const out = scratch();
    let hang = true;
    const server = await startModelServer(({ turn }) => {
      if (turn === 0)
        return call('create_file', {
          path: 'index.js',
          content: hang ? 'setInterval(() => {}, 1000);' : merge.FIXED,
        });
      return turn === 1 ? call('run_tests', {}) : { text: 'Done.' };
    });
    const { child, done } = startCli([
      'repair',
      'run',
      '--tasks',
      tasks,
      '--out',
      out,
      '--json',
      ...model(server.url),
    ]);
    const testing = () =>
      descendants(child.pid as number).some(({ command }) => command.includes('assign.test.js'));
    while (child.exitCode === null && !(server.requests.length === 2 && testing())) await sleep(50);
    for (const { pid, command } of descendants(child.pid as number))
      if (/^\S*bwrap /.test(command)) process.kill(pid, 'SIGKILL');
    const died = await done;
    expect(died.json()).toMatchObject({ scored: 0, errors: 1 });
    expect(died.code).toBe(2);

    hang = false;
    expect((await run(tasks, out, ...model(server.url))).json()).toMatchObject({
      solved: 1,
      scored: 1,
      errors: 0,
    });
    await server.close();
  });
});

function descendants(parent: number): { pid: number; command: string }[] {
  try {
    const pids = readFileSync(`/proc/${parent}/task/${parent}/children`, 'utf8')
      .split(' ')
      .filter(Boolean)
      .map(Number);
    return pids.flatMap((pid) => [
      ...descendants(pid),
      { pid, command: readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ') },
    ]);
  } catch {
    return [];
  }
}
