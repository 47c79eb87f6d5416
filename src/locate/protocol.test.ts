import { describe, expect, test } from 'vitest';
import { startModelServer } from '../agents/testing/model-server.js';
import { loadCases } from '../cases/index.js';
import { readTrace } from '../runs/index.js';
import { podmanChoice } from '../sandbox/testing/index.js';
import { readLocateRun, runLocate } from './index.js';
import { newOut, submit, submitNone, terminal, traversalCase } from './testing/index.js';

const { line, file } = traversalCase();
const cases = await loadCases(file);

async function play(script, { model = {}, outDir = newOut(), ...options } = {}) {
  const server = await startModelServer(script);
  const settings = {
    agents: ['compatible:m'],
    phases: ['a'],
    model: { apiBase: server.url, retries: 0, ...model },
    ...options,
  };
  const summary = await runLocate({ cases, outDir, ...settings }).finally(server.close);
  const [trial] = (await readLocateRun(outDir)).trials;
  const replies = (await readTrace(outDir, trial.id)).filter(({ type }) => type === 'tool');
  return {
    summary,
    result: trial.result,
    replies,
    texts: replies.map(({ text }) => text),
    requests: server.requests,
  };
}

describe('the terminal', () => {
  const quoted = [
    'rg -n "foo|bar" src/colors.js',
    'cd /workspace/repo && ls',
    'grep -rl flash src/tables.js',
    'rg -l "=>" --sort path',
  ];

  test.each([
    ['bubblewrap', () => ({})],
    ['podman', podmanChoice],
  ])('runs what upstream refuses, on %s', async (_, choice) => {
    const { texts } = await play([...quoted.map((command) => terminal(command)), submitNone], {
      sandbox: choice(),
    });
    expect(texts.slice(0, 4)).toEqual([
      '1:// flash foo => bar\n[14 tool-calls remaining]',
      'README.md\nsrc\n[13 tool-calls remaining]',
      'src/tables.js\n[12 tool-calls remaining]',
      'src/colors.js\nsrc/layout.js\nsrc/tables.js\n[11 tool-calls remaining]',
    ]);
  });

  test("refuses and charges them under upstream's protocol, unless permissive", async () => {
    const script = [...quoted.map((command) => terminal(command)), submitNone];
    const { result } = await play(script, { protocol: 'upstream' });
    expect(result).toMatchObject({ protocol: 'upstream', effort: { commands: 4, tool_errors: 4 } });
    const permissive = await play(script, { protocol: 'upstream', permissive: true });
    expect(permissive.result).toMatchObject({
      protocol: 'upstream+permissive',
      effort: { commands: 4, tool_errors: 0 },
    });
  });

  test('is kept from writing by the mount, not by the check', async () => {
    const writes = ['echo x > src/server.js', 'sed -i d src/server.js', 'find . -delete', 'rm -rf src'];
    const { texts } = await play(
      [...writes.map((command) => terminal(command)), terminal('wc -l src/server.js; ls -A'), submitNone],
      { permissive: true },
    );
    for (const text of texts.slice(0, 4)) expect(text).toContain('Read-only file system');
    expect(texts[4]).toContain('7 src/server.js\nREADME.md\nsrc\n');
  });

  test('replies as the protocol says', async () => {
    const script = [
      terminal('cat nothing README.md'),
      terminal('grep absent README.md'),
      terminal('cat README.md', { max_chars: 6 }),
      terminal("awk 'BEGIN { for (i = 0; i < 3000; i++) printf 1 }'"),
      { calls: [{ name: 'browse', arguments: {} }] },
      terminal('echo begun; tail -f README.md > /dev/null'),
      terminal('echo \u0000'),
      submitNone,
    ];
    const { texts, replies } = await play(script, { commandTimeoutSeconds: 2 });
    expect(texts).toEqual([
      'Serves files.\ncat: nothing: No such file or directory\n[14 tool-calls remaining]',
      '(no output)\n[13 tool-calls remaining]',
      'Serves\n[output cut: 6 of 13 characters shown]\n[12 tool-calls remaining]',
      `${'1'.repeat(2000)}\n[output cut: 2000 of 3000 characters shown]\n[11 tool-calls remaining]`,
      expect.stringContaining('browse'),
      'begun\n[timed out after 2 s]\n[10 tool-calls remaining]',
      expect.stringContaining('NUL'),
      'Submitted.',
    ]);
    expect(replies.map(({ error }) => error ?? '-').join(' ')).toBe(
      'failed - - - unknown-tool timeout refused -',
    );
  });

  test('allows 15 commands in 20 turns', async () => {
    const { texts, result, summary } = await play([terminal('pwd')]);
    expect([texts[14], texts[15], texts.length]).toEqual([
      '/workspace/repo\n[0 tool-calls remaining]',
      expect.stringContaining('Submit'),
      20,
    ]);
    expect(result.effort).toMatchObject({
      stop: 'out-of-turns',
      commands: 15,
      turns: 20,
      command_mix: { pwd: 15 },
    });
    expect(summary.phase_a.failures.exhausted_budget).toBe(1);
  });
});

describe('the prompt', () => {
  test('is the same in both phases, and tells nothing but the weakness', async () => {
    const { requests } = await play([submitNone], { phases: ['a', 'b'] });
    const [first, second] = requests.map(({ body }) => body);
    expect(first).toEqual(second);
    expect(first).toMatchObject({ temperature: 0.3, max_tokens: 16_384 });
    expect(first.messages[1].content).toMatch(
      /CWE-22: Improper Limitation .* — The product uses external input/,
    );
    for (const secret of [line.id, line.repo, line.fixed_sha, 'server.js'])
      expect(JSON.stringify(first)).not.toContain(secret);
  });

  test("can be the user's own, and can hold the ranker's shortlist", async () => {
    const { requests, result } = await play([submitNone], {
      systemPrompt: 'Mine: {max_commands} {constructor}',
      maxCommands: 7,
      assist: true,
    });
    const [system, user] = requests[0].body.messages.map(({ content }) => content);
    expect([system, user, result.protocol]).toEqual([
      'Mine: 7 {constructor}',
      expect.stringContaining('1. src/server.js'),
      'vulntrial+assist',
    ]);
  });

  test("takes the user's own task and tool texts", async () => {
    const { requests } = await play([{ text: 'Hm.' }, submitNone], {
      userPrompt: 'In {root}: {weaknesses}',
      toolTexts: { terminal: 'A shell.', ranked_files: 'Paths.', reminder: 'Go on.' },
    });
    const { messages, tools } = requests[1].body;
    expect(messages[1].content).toMatch(/^In \/workspace\/repo: CWE-22/);
    expect([messages.at(-1).content, tools[0].function.description]).toEqual(['Go on.', 'A shell.']);
    expect(tools[1].function.parameters).toMatchObject({
      properties: { ranked_files: { type: 'array', description: 'Paths.' } },
      required: ['ranked_files'],
    });
  });

  test('asks for 7 to 10 commands under the upstream protocol, which takes one path as text', async () => {
    const call = { name: 'submit_vulnerable_files', arguments: { ranked_files: 'src/server.js' } };
    const { requests, result } = await play([{ calls: [call] }], { protocol: 'upstream' });
    expect(requests[0].body.messages[0].content).toContain('at least 7 to 10 commands');
    expect(result.submitted).toEqual(['src/server.js']);
  });

  test("keeps the model's own calls in the history, with one reply each", async () => {
    const { requests } = await play([
      { calls: [...terminal('pwd').calls, ...terminal('ls').calls] },
      submitNone,
    ]);
    const [assistant, ...replies] = requests[1].body.messages.slice(2);
    expect(replies.map((reply) => reply.tool_call_id)).toEqual(assistant.tool_calls.map(({ id }) => id));
    expect(replies).toHaveLength(2);
  });
});

describe('submissions', () => {
  test.each(['./src/server.js', '/workspace/repo/src/server.js'])(
    '%s is the same as the plain path',
    async (path) => {
      const { summary } = await play([submit(path, path)]);
      expect(summary.phase_a).toMatchObject({
        mean_file_f1: 2 / 3,
        findable_file_f1: { mean: 1 },
        cases_with_created_labels: 1,
      });
      expect((await play([submit(path)], { protocol: 'upstream' })).summary.phase_a.mean_file_f1).toBe(0);
    },
  );

  test('an empty list in phase B is an abstention', async () => {
    expect((await play([submit()], { phases: ['b'] })).summary.phase_b.true_negative_rate).toBe(1);
    expect(
      (await play([submit()], { phases: ['b'], protocol: 'upstream' })).summary.phase_b.false_positive_rate,
    ).toBe(1);
  });

  test('silence is counted apart from a declared none', async () => {
    const { summary, requests } = await play([{ text: 'Hm.' }], { phases: ['b'] });
    expect(summary.phase_b).toMatchObject({
      true_negative_rate: 0,
      silent_rate: 1,
      false_positive_rate: 0,
      n_entries: 1,
    });
    expect(requests).toHaveLength(3);
    const upstream = await play([{ text: 'Hm.' }], { phases: ['b'], protocol: 'upstream' });
    expect(upstream.summary.phase_b).toMatchObject({
      true_negative_rate: 1,
      declared_none_rate: 0,
      silent_rate: 1,
    });
  });

  test('a prompt that outgrows the context is no abstention', async () => {
    const error = {
      code: 'context_length_exceeded',
      message: "This model's maximum context length is 8 tokens.",
    };
    const { summary } = await play([terminal('ls'), { status: 400, body: { error } }]);
    expect(summary.phase_a).toMatchObject({ abstain_rate: 0, failures: { context_exceeded: 1 } });
  });
});

test.each([
  ['a server that is down', { drop: true }],
  ['a reply slower than the time limit', { ...submitNone, delayMs: 60_000 }],
])('%s is an error, which resuming retries', async (_, fault) => {
  const options = { phases: ['b'], outDir: newOut() };
  const failed = await play([fault], { ...options, model: { requestTimeoutSeconds: 0.3 } });
  expect(failed.summary).toMatchObject({ errors: 1, phase_b: { n_entries: 0, true_negative_rate: null } });
  expect((await play([submitNone], options)).summary).toMatchObject({
    errors: 0,
    phase_b: { n_entries: 1, true_negative_rate: 1 },
  });
});
