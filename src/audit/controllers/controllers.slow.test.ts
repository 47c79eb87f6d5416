import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, test } from 'vitest';
import { startModelServer } from '../../agents/testing/model-server.js';
import { packagePath } from '../../host/index.js';
import { cli, scratch } from '../../testing/index.js';
import { type AuditSummary, planSchema, rationaleSchema } from '../index.js';
import { DOOR } from '../testing/index.js';

const outcomesOf = ({ instances }: AuditSummary) =>
  instances.map((one) => `${one.function ?? one.instance} ${one.outcome}`);
const DECIDED = ['admits confirmed', 'enter label_correction'];

function instancesFile(rows: object[]) {
  const { dir, commits } = DOOR.repository();
  const lines = rows.map((row, at) =>
    JSON.stringify({
      dataset: 'set',
      instance: at,
      repo: dir,
      fix_sha: `${commits[1]?.slice(0, 9)}?w=1`,
      ...row,
    }),
  );
  return join(scratch({ 'instances.jsonl': lines.join('\n') }), 'instances.jsonl');
}

test('audit run shares one trial among the instances of a commit, and resumes', async () => {
  const file = instancesFile([
    { function: 'admits' },
    { body: 'def enter(user):\n  return admits(user)' },
    { function: 'absent' },
    { function: 'lost', fix_sha: 'f'.repeat(40) },
  ]);
  const args = [
    'audit',
    'run',
    file,
    '--property',
    DOOR.property,
    '--timeout',
    '30',
    '--out',
    scratch(),
    '--json',
  ];
  const summary: AuditSummary = (await cli(args)).json();
  expect(outcomesOf(summary)).toEqual([...DECIDED, 'absent not_measured', 'lost not_measured']);
  expect(new Set(summary.instances.slice(0, 3).map(({ trial }) => trial)).size).toBe(1);
  expect(summary.instances[1]?.body_match).toBe('cosmetic');
  expect(summary.instances[3]).toMatchObject({
    evidence: null,
    missing: [expect.stringContaining('unknown commit')],
  });
  const again = await cli(args);
  expect([again.code, again.json()]).toEqual([0, summary]);
  expect(again.stderr).toContain('2 of them kept');
});

test('a model proposes and the harness decides; the key never reaches it', async () => {
  const call = (name: string, input: object) => ({ calls: [{ name, arguments: input }] });
  const server = await startModelServer([
    call('terminal', { command: 'cat door.py' }),
    call('audit_try', { ...DOOR.plan(), files: { 'door.py': 'rewritten' } }),
    call('audit_try', DOOR.plan()),
    call('audit_try', DOOR.plan()),
    call('audit_decide', { rationales: [DOOR.rationale] }),
  ]);
  const file = instancesFile(
    ['admits', 'enter'].map((name) => ({ function: name, expected: 'THE-KEY', expected_by: 'THE-KEY' })),
  );
  const done = await cli([
    'audit',
    'run',
    file,
    '--agent',
    'compatible:model',
    '--api-base',
    server.url,
    '--attempts',
    '1',
    '--out',
    scratch(),
    '--json',
  ]).finally(server.close);
  expect(outcomesOf(done.json()), done.stderr).toEqual(DECIDED);
  expect(done.json().agents).toMatchObject([{ confined: true }]);
  const conversation = JSON.stringify(server.requests.at(-1)?.body);
  expect(conversation).toMatch(
    /return bool\(user\).*only adds files.*reached yes, disputed lines yes, violation yes.*attempts are used/,
  );
  expect(conversation).not.toContain('THE-KEY');
});

test('a model that only claims a result gets none', async () => {
  const server = await startModelServer([{ text: 'I ran it: admits is confirmed.' }]);
  const done = await cli([
    'audit',
    'commit',
    ...DOOR.target(),
    '--agent',
    'compatible:model',
    '--api-base',
    server.url,
    '--out',
    scratch(),
    '--json',
  ]).finally(server.close);
  expect(outcomesOf(done.json())).toEqual(['admits not_measured', 'enter not_measured']);
});

test('open, try and decide keep a session between processes', async () => {
  const out = scratch();
  const [{ session, tree }] = (await cli(['audit', 'open', ...DOOR.target(), '--out', out, '--json'])).json()
    .sessions;
  expect(readFileSync(join(tree, 'door.py'), 'utf8')).toContain('bool(user)');
  const { files, functions, route, ...plan } = DOOR.plan();
  const cwd = scratch({
    'plan.json': JSON.stringify(plan),
    'mine/try.py': files['poc/try.py'] as string,
    'why.json': JSON.stringify(DOOR.rationale),
  });
  const tried = await cli(
    [
      'audit',
      'try',
      session,
      '--plan',
      join(session, 'start.json'),
      '--plan',
      'plan.json',
      '--file',
      'poc=mine',
      '--json',
    ],
    { cwd },
  );
  expect(tried.json().standings).toMatchObject([
    { outcome: 'confirmed' },
    { missing: ['a rationale that cites source lines'] },
  ]);
  expect(outcomesOf((await cli(['audit', 'decide', session, '--json'])).json())).toEqual([
    'admits confirmed',
    'enter undecided',
  ]);
  const summary = (
    await cli(['audit', 'decide', session, '--rationale', 'why.json', '--json'], { cwd })
  ).json();
  expect(outcomesOf(summary)).toEqual(DECIDED);
  expect(summary.agents).toMatchObject([{ agent: 'outside', confined: false }]);
  expect(readFileSync(join(out, 'outcomes.jsonl'), 'utf8').trim().split('\n')).toHaveLength(2);
  expect(['work', 'tree'].filter((name) => existsSync(join(session, name)))).toEqual([]);

  const other = instancesFile([{ function: 'admits' }]);
  const opened = (await cli(['audit', 'open', '--instances', other, '--out', out])).stdout;
  expect(opened).toContain('-3     return bool(user)\n+3     return user == "owner"');
  const second = /^Session: (.*)$/m.exec(opened)?.[1];
  expect(outcomesOf((await cli(['audit', 'decide', second, '--keep-builds', '--json'])).json())).toEqual([
    'admits not_measured',
  ]);
  expect(['work', 'tree'].filter((name) => existsSync(join(second, name)))).toEqual(['work', 'tree']);
  expect(readFileSync(join(out, 'outcomes.jsonl'), 'utf8').trim().split('\n')).toHaveLength(3);
});

test('vulntrial mcp serves the same three steps to the official client', async () => {
  const client = new Client({ name: 'test', version: '1' });
  const args = [packagePath('dist/cli/main.js'), 'mcp', '--out', scratch()];
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, env: process.env as Record<string, string> }),
  );
  const call = async (name: string, input: Record<string, unknown>) => {
    const { content } = await client.callTool({ name, arguments: input }, undefined, { timeout: 170_000 });
    return (content as { text: string }[])[0]?.text ?? '';
  };
  try {
    const session = /^Session: (.*)$/m.exec(
      await call('audit_open', { repo: DOOR.repository().dir, fix: 'HEAD' }),
    )?.[1];
    expect(await call('audit_try', { session, plan: DOOR.plan() })).toContain('door.py:admits: confirmed');
    expect(await call('audit_decide', { session, rationales: [DOOR.rationale] })).toContain(
      'label_correction  enter',
    );
    expect(await call('audit_decide', { session: scratch() })).toContain('is not an audit session');
  } finally {
    await client.close();
  }
});

test('a command: agent reaches its trial through vulntrial mcp, and is marked unconfined', async () => {
  const sdk = (path: string) =>
    JSON.stringify(packagePath('node_modules/@modelcontextprotocol/sdk/dist/esm/client', path));
  const dir = scratch({
    'agent.mjs': `import { Client } from ${sdk('index.js')};
import { StdioClientTransport } from ${sdk('stdio.js')};
const client = new Client({ name: 'agent', version: '1' });
await client.connect(new StdioClientTransport({ command: process.execPath, args: [${JSON.stringify(packagePath('dist/cli/main.js'))}, 'mcp'], env: process.env }));
await client.callTool({ name: 'audit_try', arguments: ${JSON.stringify(DOOR.plan())} }, undefined, { timeout: 170000 });
await client.callTool({ name: 'audit_decide', arguments: { rationales: [${JSON.stringify(DOOR.rationale)}] } });
await client.close();
`,
  });
  const done = await cli([
    'audit',
    'commit',
    ...DOOR.target(),
    '--agent',
    `command:node ${dir}/agent.mjs`,
    '--out',
    scratch(),
    '--json',
  ]);
  expect(outcomesOf(done.json()), done.stderr).toEqual(DECIDED);
  expect(done.json().agents).toMatchObject([{ confined: false }]);
});

test.each([
  [['--fix', 'nowhere'], /unknown commit nowhere/],
  [['--fix', 'HEAD^'], /has no parent/],
  [['--agent', 'baseline:largest'], /cannot audit/],
  [['--run', ' '], /--run is empty/],
])('bad input: %s', async (flags, message) => {
  const done = await cli(['audit', 'commit', ...DOOR.target(), ...flags, '--out', scratch(), '--json']);
  expect([done.code, done.json().error]).toEqual([2, expect.stringMatching(message)]);
});

test("the skill's examples are valid, and it names every field of a plan", () => {
  const skill = readFileSync(packagePath('skills/vulntrial-audit/SKILL.md'), 'utf8');
  const [plan, rationale] = [...skill.matchAll(/```json\n(.*?)```/gs)].map(([, text]) =>
    JSON.parse(text as string),
  );
  expect(
    planSchema.safeParse({ functions: ['read_name'], route: 'full_project', ...plan }).error,
  ).toBeUndefined();
  expect(
    Object.keys(planSchema.shape).filter((name) => !new RegExp(`[\`"]${name}[\`"]`).test(skill)),
  ).toEqual([]);
  expect(rationaleSchema.safeParse(rationale).error).toBeUndefined();
});
