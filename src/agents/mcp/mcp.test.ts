import { existsSync, readFileSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { z } from 'zod';
import { packagePath, runProgram } from '../../host/index.js';
import { scratch } from '../../testing/index.js';
import { createToolAgent, defineTool, type Episode, type ModelSettings, parseAgentSpec } from '../index.js';
import { stage } from '../testing/play.js';

const RELAY = packagePath('dist/agents/mcp/relay-main.js');
const calling = (...calls: [string, object?][]) =>
  `node '${packagePath('src/agents/testing/mcp-agent.mjs')}' '${JSON.stringify(calls)}'`;

/** Writes its requests and closes its end at once, as a shell script does. */
const piping = (...names: string[]) => {
  const lines = names.map((name, id) =>
    JSON.stringify({ jsonrpc: '2.0', id, method: 'tools/call', params: { name } }),
  );
  return `printf '%s\\n' '${lines.join("' '")}' | node '${RELAY}' "$VULNTRIAL_MCP_SOCKET"`;
};

async function outside(command: string, changes: Partial<Episode> = {}, settings: ModelSettings = {}) {
  const staged = stage(changes);
  const agent = await createToolAgent(parseAgentSpec(`command:${command}`), settings);
  const stdout = () => staged.eventsOf('assistant').at(-1)?.text ?? '';
  return { ...staged, agent, stdout, run: () => agent.run(staged.episode, staged.context) };
}

/** A zombie has ended, and only waits for a parent that a container may not have. */
const isAlive = (pid: string) =>
  existsSync(`/proc/${pid}`) && !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));

afterEach(() => vi.unstubAllEnvs());

describe('a command: agent', () => {
  it('gets the prompt and the tools in an empty folder, and is traced like a model', async () => {
    const command = calling(
      ['echo', { text: 'é' }],
      ['echo', { text: 1 }],
      ['nothing'],
      ['submit'],
      ['echo', { text: 'late' }],
    );
    const { run, agent, stdout, eventsOf, echoed } = await outside(command);
    expect(agent.confined).toBe(false);
    expect(await run()).toMatchObject({ stop: 'finished', turns: 4 });

    const seen = JSON.parse(stdout());
    expect(seen.files).toEqual([]);
    expect(existsSync(seen.folder)).toBe(false);
    expect(seen.prompts).toEqual(Array(3).fill('Be brief.\n\nFind it.'));
    expect(seen.tools).toMatchObject([
      { name: 'echo', inputSchema: { required: ['text'] } },
      { name: 'submit' },
    ]);
    expect(seen.replies).toMatchObject([
      { content: [{ text: 'echo é' }], isError: false },
      { isError: true },
      { isError: true },
      { content: [{ text: 'Taken.' }] },
      { content: [{ text: expect.stringContaining('over') }], isError: true },
    ]);
    expect(echoed).toEqual(['é']);
    expect(eventsOf('tool').map(({ error }) => error)).toEqual([
      undefined,
      'bad-arguments',
      'unknown-tool',
      undefined,
    ]);
    expect(eventsOf('assistant').at(-1)?.usage?.cost_usd).toBeNull();
  });

  it('has one budget for all of its connections', async () => {
    const { run, stdout } = await outside(`${piping('a', 'b')}; ${piping('c', 'submit')}`, { maxTurns: 3 });
    expect(await run()).toMatchObject({ stop: 'out-of-turns', turns: 3 });
    expect(stdout().match(/there is no tool/g)).toHaveLength(3);
  });

  it('is silent when it used its tools and left in good order', async () => {
    expect(await (await outside(piping('echo'))).run()).toMatchObject({ stop: 'silent', turns: 1 });
  });

  it('keeps its submission when it then fails or hangs', async () => {
    for (const then of ['exit 3', 'sleep 600']) {
      expect((await (await outside(`${piping('submit')}; ${then}`)).run()).stop).toBe('finished');
    }
  });

  it.each([
    [`${piping('echo')}; echo broke >&2; exit 3`, 'Error', /exited with 3 .*broke/],
    ['kill -9 $$', 'Error', /SIGKILL/],
    ['true', 'Error', /without connecting/],
    [piping(), 'Error', /without calling a tool/],
    ['no-such-agent-program', 'SetupError', /not found/],
  ])('is an error when it fails (%#)', async (command, name, message) => {
    await expect((await outside(command)).run()).rejects.toMatchObject({
      name,
      message: expect.stringMatching(message),
    });
  });

  it('is an error when a tool throws', async () => {
    const run = () => Promise.reject(new Error('sandbox died'));
    const tools = [defineTool({ name: 'submit', description: '', schema: z.object({}), run })];
    await expect((await outside(piping('submit'), { tools })).run()).rejects.toThrow('sandbox died');
  });

  it('is an error past its time limit', async () => {
    const { run } = await outside('sleep 600', {}, { agentTimeoutSeconds: 0.1 });
    await expect(run()).rejects.toThrow('did not finish within 0.1 s');
  });

  it('leaves no process when the run is stopped, not even one in a session of its own', async () => {
    const command = `setsid sleep 600 & echo $!; env -i sleep 600 & echo $! $$; ${piping('stop')} >/dev/null; wait`;
    const run = () => {
      played.stopper.abort(new Error('Ctrl-C'));
      return { text: '' };
    };
    const played = await outside(command, {
      tools: [defineTool({ name: 'stop', description: '', schema: z.object({}), run })],
    });
    await expect(played.run()).rejects.toThrow('Ctrl-C');
    const pids = played.stdout().split(/\s+/);
    expect(pids).toHaveLength(3);
    await expect.poll(() => pids.filter(isAlive), { timeout: 10_000 }).toEqual([]);
  });

  it('does not outlive a harness that is killed', async () => {
    const dir = scratch();
    const spec = `command:echo $$ >'${dir}/pid'; kill -9 $PPID; sleep 600`;
    const script = `import { createToolAgent, parseAgentSpec } from './dist/agents/index.js';
      const agent = await createToolAgent(parseAgentSpec(process.argv[1]));
      await agent.run({ tools: [] }, { signal: new AbortController().signal, record() {} });`;
    const args = ['--input-type=module', '--eval', script, spec];
    const { exitCode } = await runProgram(process.execPath, args, {
      cwd: packagePath(),
      env: { TMPDIR: dir },
    });
    expect(exitCode).toBe(137);
    await expect
      .poll(() => isAlive(readFileSync(`${dir}/pid`, 'utf8').trim()), { timeout: 10_000 })
      .toBe(false);
  });

  it('shows no key that it prints', async () => {
    vi.stubEnv('SOME_AUTH_TOKEN', 'token-0123456789abcdef');
    const { run, events } = await outside('echo "$SOME_AUTH_TOKEN"; echo "$SOME_AUTH_TOKEN" >&2; exit 1');
    await expect(run()).rejects.toThrow('It said: [redacted]');
    expect(JSON.stringify(events)).not.toContain('0123456789');
  });
});

it('the relay says so when no trial is listening', async () => {
  const { exitCode, stderr } = await runProgram(process.execPath, [RELAY, `${scratch()}/gone.sock`]);
  expect({ exitCode, stderr }).toEqual({
    exitCode: 2,
    stderr: expect.stringContaining('No trial is listening'),
  });
});

describe('serveTools', () => {
  const script = `import { z } from 'zod';
    import { serveTools } from './dist/agents/index.js';
    const tool = (name, run) => ({ name, description: name, schema: z.object({}), run });
    const slow = () => new Promise((resolve) => setTimeout(resolve, 50, { text: 'done' }));
    await serveTools([tool('slow', slow), tool('broken', () => { throw new Error('no disk'); })], { instructions: 'Hello' });
    console.error('left');`;
  const args = ['--input-type=module', '--eval', script];

  it('serves the official client, and outlives a tool that throws', async () => {
    const client = new Client({ name: 'test', version: '1' });
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args, cwd: packagePath(), stderr: 'ignore' }),
    );
    expect(client.getInstructions()).toBe('Hello');
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(['slow', 'broken']);
    expect(await client.callTool({ name: 'broken' })).toMatchObject({
      isError: true,
      content: [{ text: 'Error: no disk' }],
    });
    expect(await client.callTool({ name: 'slow' })).toMatchObject({ content: [{ text: 'done' }] });
    await client.close();
  });

  it('answers what was asked before it ends with its input', async () => {
    const input = `${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'slow' } })}\n`;
    const { exitCode, stdout, stderr } = await runProgram(process.execPath, args, {
      cwd: packagePath(),
      input,
    });
    expect({ exitCode, stderr }).toEqual({ exitCode: 0, stderr: 'left\n' });
    expect(JSON.parse(stdout.toString()).result.content[0].text).toBe('done');
  });
});
