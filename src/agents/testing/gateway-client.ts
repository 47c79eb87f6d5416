import { mkdtemp, rm } from 'node:fs/promises';
import { type IncomingMessage, request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished, vi } from 'vitest';
import type { ModelGate } from '../episode.js';
import { type GatewayOptions, openGateway } from '../gateway/open-gateway.js';
import { type ModelScript, startModelServer } from './model-server.js';
import { stage } from './play.js';

export const KEYS = {
  anthropic: 'made-up-anthropic-key-0123456789',
  openai: 'made-up-openai-key-0123456789',
};

const TASK = [{ role: 'user', content: 'Find it.' }];

/** A first request in each API, and the way to add a call's result to it. */
export const APIS = [
  {
    api: 'messages',
    path: '/v1/messages',
    target: { provider: 'anthropic', model: 'claude-haiku-4-5' },
    first: { model: 'claude-haiku-4-5', messages: TASK, tools: [{ name: 'shell', input_schema: {} }] },
    answering: (id: string, output: string) => ({
      messages: [
        ...TASK,
        { role: 'assistant', content: [{ type: 'tool_use', id, name: 'shell', input: {} }] },
        { role: 'user', content: [{ type: 'tool_result', tool_use_id: id, content: output }] },
      ],
    }),
  },
  {
    api: 'responses',
    path: '/v1/responses',
    target: { provider: 'openai', model: 'gpt-4.1' },
    first: { model: 'gpt-4.1', input: TASK, tools: [{ type: 'function', name: 'shell' }] },
    answering: (id: string, output: string) => ({
      input: [
        ...TASK,
        { type: 'function_call', call_id: id, name: 'shell', arguments: '{}' },
        { type: 'function_call_output', call_id: id, output },
      ],
    }),
  },
  {
    api: 'chat',
    path: '/v1/chat/completions',
    target: { provider: 'openai', model: 'gpt-4.1' },
    first: { model: 'gpt-4.1', messages: TASK, tools: [{ type: 'function', function: { name: 'shell' } }] },
    answering: (id: string, output: string) => ({
      messages: [
        ...TASK,
        {
          role: 'assistant',
          tool_calls: [{ id, type: 'function', function: { name: 'shell', arguments: '{}' } }],
        },
        { role: 'tool', tool_call_id: id, content: output },
      ],
    }),
  },
] as const;

/** A gateway in front of a scripted server, and an agent's way to it. */
export async function startGateway(
  script: ModelScript,
  options: Partial<GatewayOptions> & { gate?: ModelGate } = {},
) {
  vi.stubEnv('ANTHROPIC_API_KEY', KEYS.anthropic);
  vi.stubEnv('OPENAI_API_KEY', KEYS.openai);
  const server = await startModelServer(script);
  const staged = stage();
  const dir = await mkdtemp(join(tmpdir(), 'gateway-'));
  const socketPath = join(dir, 'socket');
  const gateway = await openGateway({
    socket: socketPath,
    name: 'agent',
    maxTurns: 5,
    context: { ...staged.context, gate: options.gate ?? staged.context.gate },
    ...options,
    settings: { apiBase: server.url, ...options.settings },
  });
  onTestFinished(async () => {
    await gateway.close();
    await server.close();
    await rm(dir, { recursive: true });
    vi.unstubAllEnvs();
  });

  const open = (path: string, body: unknown, more = {}) =>
    new Promise<IncomingMessage>((resolve, reject) => {
      request({ socketPath, path, method: 'POST', agent: false, ...more }, resolve)
        .on('error', reject)
        .end(typeof body === 'object' ? JSON.stringify(body) : body);
    });
  /** A reply that broke off has the text that came before the break. */
  async function send(path: string, body: unknown, more = {}) {
    const reply = await open(path, body, more);
    let seen = '';
    reply.on('data', (chunk) => {
      seen += chunk;
    });
    await text(reply).catch(() => {});
    return { status: reply.statusCode, text: seen, whole: reply.complete };
  }
  return { ...staged, gateway, server, requests: server.requests, open, send };
}
