// What the tool loop adds to a turn: 15-turn episodes against a server that answers at once,
// beside bare HTTP posts of the same bodies. The server runs in this process, in both.
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { z } from 'zod';
import { createToolAgent, parseAgentSpec } from '../dist/agents/index.js';

const TURNS = 15;
const EPISODES = 100;
const input = { command: 'ls' };
const call = { id: '', type: 'function', function: { name: 'terminal', arguments: JSON.stringify(input) } };
const REPLIES = {
  '/v1/chat/completions': { choices: [{ index: 0, message: { role: 'assistant', tool_calls: [call] } }] },
  '/v1/completions': { choices: [{ text: `<tool_call>${JSON.stringify(call.function)}</tool_call>` }] },
  '/v1/messages': {
    type: 'message',
    content: [{ type: 'tool_use', id: '', name: 'terminal', input }],
    usage: { input_tokens: 1, output_tokens: 1 },
  },
};

let received = [];
const server = createServer(async (incoming, outgoing) => {
  received.push({ path: incoming.url, body: await text(incoming) });
  outgoing.end(JSON.stringify(REPLIES[incoming.url]));
});
await once(server.listen(0, '127.0.0.1'), 'listening');
const origin = `http://127.0.0.1:${server.address().port}`;

const terminal = {
  name: 'terminal',
  description: 'Runs a command.',
  schema: z.object({ command: z.string() }),
  run: () => ({ text: 'src/file.js\n'.repeat(166) }),
};
const episode = { system: 'Look.', user: 'Find it.', tools: [terminal], maxTurns: TURNS };
const gate = { enter: async () => () => {}, charge: async () => {} };
const context = { signal: new AbortController().signal, record() {}, notify() {}, gate };

async function cpuMsPerTurn(runEpisode) {
  const before = process.cpuUsage();
  for (let count = 0; count < EPISODES; count++) {
    received = [];
    await runEpisode();
  }
  const { user, system } = process.cpuUsage(before);
  return Number(((user + system) / 1000 / EPISODES / TURNS).toFixed(2));
}

async function postAll(requests) {
  for (const { path, body } of requests) {
    const [reply] = await once(request(origin + path, { method: 'POST' }).end(body), 'response');
    await text(reply);
  }
}

const rows = {};
for (const spec of ['compatible:m', 'openai:gpt-4.1', 'anthropic:claude-haiku-4-5', 'antares:m']) {
  const started = performance.now();
  const agent = await createToolAgent(parseAgentSpec(spec), { apiBase: `${origin}/v1` });
  const loadMs = Math.round(performance.now() - started);
  const loop = await cpuMsPerTurn(() => agent.run(episode, context));
  const requests = received;
  if (requests.length !== TURNS) throw new Error(`${spec} made ${requests.length} requests, not ${TURNS}`);
  rows[spec] = {
    'load ms': loadMs,
    'CPU ms a turn': loop,
    'bare HTTP': await cpuMsPerTurn(() => postAll(requests)),
  };
}
console.table(rows);
server.close();
