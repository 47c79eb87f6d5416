import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { loadCases } from '../../cases/index.js';
import { locateTrack, runLocate } from '../../locate/index.js';
import { newOut, traversalCase } from '../../locate/testing/index.js';
import { repairTrack, runRepair, starterTasksDir } from '../../repair/index.js';
import { parseAgentSpec, type SandboxedSpec } from '../agent-spec.js';
import { type ScriptedReply, startModelServer } from '../testing/model-server.js';
import { onlyTrial } from '../testing/sandboxed.js';
import { wireReply } from '../testing/wire-replies.js';
import { diagnoseSandboxedAgent } from './diagnose.js';
import { PROGRAMS, type ProgramName } from './programs.js';

// The real programs, installed from npm into this file's empty cache. They run only in the sandbox.

const KEY = 'sk-made-up-0123456789abcdef';
const USAGE = { input: 1000, cached: 400, output: 50 };
const FIX = `sed -i "s/key === '__proto__'/& || (key === 'constructor' \\&\\& typeof o[key] === 'function')/" index.js`;

const ANSWER = { ranked_files: ['src/server.js'] };

/** A reply of one item of OpenAI's Responses API, for the kinds of call that only Codex takes. */
function codexReply(fields: object): ScriptedReply {
  const item = { id: `item_${randomUUID()}`, call_id: `call_${randomUUID()}`, ...fields };
  const response = { ...wireReply('responses', { usage: USAGE }, 0), output: [item] };
  const events = [
    { type: 'response.output_item.done', output_index: 0, item },
    { type: 'response.completed', response },
  ];
  const body = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');
  return { status: 200, headers: { 'content-type': 'text/event-stream' }, body };
}
const codexScript = (input: string) => codexReply({ type: 'custom_tool_call', name: 'exec', input });
const codexCommand = (cmd: string) => ({ cmd, yield_time_ms: 30_000 });

const AGENTS = [
  {
    program: 'claude-code',
    model: 'claude-sonnet-5-5',
    shell: (command: string) => ({ calls: [{ name: 'Bash', arguments: { command } }] }),
    submit: { calls: [{ name: 'mcp__vulntrial__submit_vulnerable_files', arguments: ANSWER }] },
  },
  {
    program: 'codex',
    model: 'gpt-5.5',
    shell: (command: string) => ({ calls: [{ name: 'exec_command', arguments: codexCommand(command) }] }),
    submit: codexReply({
      type: 'function_call',
      namespace: 'mcp__vulntrial',
      name: 'submit_vulnerable_files',
      arguments: JSON.stringify(ANSWER),
    }),
  },
  // With newer models, Codex has one tool, which takes a script that calls the others.
  {
    program: 'codex',
    model: 'gpt-6-sol',
    shell: (command: string) =>
      codexScript(`text((await tools.exec_command(${JSON.stringify(codexCommand(command))})).output)`),
    submit: codexScript(`await tools.mcp__vulntrial__submit_vulnerable_files(${JSON.stringify(ANSWER)})`),
  },
] satisfies { program: ProgramName; [more: string]: unknown }[];

describe.each(AGENTS)('$program:$model', ({ program, model, shell, submit }) => {
  const agents = [`${program}:${model}`];
  const { provider, version } = PROGRAMS[program];

  /** Plays the turns, and checks that the stored tokens are those of the server's replies. */
  async function play(turns: ScriptedReply[], track: unknown, run: (options: never) => Promise<unknown>) {
    vi.stubEnv(`${provider.toUpperCase()}_API_KEY`, KEY);
    const server = await startModelServer(({ index }) => ({ ...turns[index], usage: USAGE }));
    const outDir = newOut();
    await run({ agents, outDir, model: { apiBase: server.url, agentTimeoutSeconds: 150 } } as never);
    await server.close();
    const { trial, events } = await onlyTrial(outDir, track);
    expect(trial.error).toBeUndefined();
    expect(server.requests).toHaveLength(turns.length);
    expect(trial.usage).toMatchObject({
      input_tokens: turns.length * USAGE.input,
      cached_input_tokens: turns.length * USAGE.cached,
      output_tokens: turns.length * USAGE.output,
    });
    expect(trial.usage.cost_usd).toBeGreaterThan(0);
    for (const { headers } of server.requests)
      expect(headers['x-api-key'] ?? headers.authorization).toContain(KEY);
    expect(events.filter(({ text }) => text.startsWith('the gateway'))).toEqual([]);
    const isLite = server.requests[0]?.headers['x-openai-internal-codex-responses-lite'] === 'true';
    expect(isLite).toBe(model === 'gpt-6-sol');
    expect(JSON.stringify([events, server.requests.map(({ body }) => body)])).not.toContain(KEY);
    return { result: trial.result, replies: events.filter(({ type }) => type === 'tool') };
  }

  test('submits a locate answer', async () => {
    const diagnosis = () => diagnoseSandboxedAgent(parseAgentSpec(`${agents[0]}`) as SandboxedSpec).detail;
    const cases = await loadCases(traversalCase().file);
    const turns = [shell('env; grep -rl readFileSync src'), submit];
    const { result, replies } = await play(turns, locateTrack, (options) =>
      runLocate({ ...(options as { outDir: string }), cases, phases: ['a'] }),
    );
    expect(replies[0].text).toContain('src/server.js');
    expect(result).toMatchObject({
      protocol: 'vulntrial+sandboxed',
      agent_version: version,
      submitted: ['src/server.js'],
      effort: { stop: 'finished', turns: 2 },
    });
    expect(diagnosis()).toContain(`${version} is installed`);
  });

  test('solves a starter task', async () => {
    const taskDirs = [join(starterTasksDir(), 'CVE-2021-44906')];
    const turns = [shell(FIX), shell('run-tests | tail'), { text: 'Fixed.' }];
    const { result, replies } = await play(turns, repairTrack, (options) =>
      runRepair({
        ...(options as { outDir: string; agents: string[] }),
        taskDirs,
        promptTypes: ['advisory'],
      }),
    );
    expect(replies[1].text).toContain('The tests exited with 0.');
    expect(result).toMatchObject({ solved: true, files_changed: 1, turns: 3, agent_version: version });
  });
});
