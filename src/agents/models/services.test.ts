import { EventStreamCodec } from '@smithy/eventstream-codec';
import { AwsV4Signer } from 'aws4fetch';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { StopRunError } from '../../errors/index.js';
import { admitAgents } from '../../fleet/worker-policy.js';
import { scratch } from '../../testing/index.js';
import { type ModelSpec, parseAgentSpec } from '../agent-spec.js';
import { readEnvironment } from '../environment.js';
import { resolveApiBases } from '../resolve-api-bases.js';
import { echo, SUBMIT } from '../testing/play.js';
import { playRaw } from '../testing/raw-server.js';
import { eventStream, wireEvents } from '../testing/wire-events.js';
import { wireReply } from '../testing/wire-replies.js';
import { resolveEndpoint } from './endpoint.js';

const KEY = 'made-up-0123456789abcdef';
const setVariables = (variables: object) => {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
};
afterEach(() => vi.unstubAllEnvs());

const inTurn =
  (...bodies: string[]) =>
  (response, { index }) =>
    response.end(bodies[index]);
const failing = (status: number, body: object) => (response) =>
  response.writeHead(status).end(JSON.stringify(body));

describe('google:', () => {
  const spec = 'google:gemini-3-pro';
  const usageMetadata = {
    promptTokenCount: 100,
    cachedContentTokenCount: 40,
    candidatesTokenCount: 10,
    thoughtsTokenCount: 500,
  };
  const chunk = (part: object, finishReason?: string) => ({
    candidates: [{ content: { role: 'model', parts: [part] }, finishReason }],
    usageMetadata,
  });
  const submit = chunk({ functionCall: { name: 'submit', args: {} } }, 'STOP');

  it('streams, counts thinking, sends signatures back, and strikes a key that comes in pieces', async () => {
    setVariables({ GEMINI_API_KEY: KEY });
    const first = [
      chunk({ text: 'Hmm.', thought: true }),
      chunk({ text: KEY.slice(0, 9) }),
      chunk({ text: KEY.slice(9) }),
      chunk({ functionCall: { name: 'echo', args: { text: 'a' } }, thoughtSignature: 'signed' }),
      chunk({ text: '' }, 'STOP'),
    ];
    const answer = inTurn(eventStream(first), JSON.stringify(submit));
    const { run, requests, eventsOf } = await playRaw(spec, answer, { reasoningEffort: 'low' });
    expect((await run()).stop).toBe('finished');
    expect(requests[0]).toMatchObject({
      path: '/v1beta/models/gemini-3-pro:streamGenerateContent?alt=sse',
      headers: { 'x-goog-api-key': KEY },
      body: { generationConfig: { thinkingConfig: { thinkingLevel: 'low' } } },
    });
    expect(eventsOf('assistant')[0]).toMatchObject({
      text: '[redacted]',
      reasoning: 'Hmm.',
      usage: { input_tokens: 100, cached_input_tokens: 40, output_tokens: 510 },
    });
    const [, said, reply] = requests[1].body.contents;
    expect(said.parts.at(-1)).toMatchObject({ functionCall: { name: 'echo' }, thoughtSignature: 'signed' });
    expect(reply.parts[0].functionResponse.name).toBe('echo');
  });

  it.each([
    { promptFeedback: { blockReason: 'PROHIBITED_CONTENT' } },
    { candidates: [{ finishReason: 'SAFETY' }] },
    chunk({ functionCall: { name: 'submit', args: {} } }, 'RECITATION'),
  ])('takes %j as a refusal', async (event) => {
    expect((await (await playRaw(spec, inTurn(eventStream([event])))).run()).stop).toBe('refused');
  });

  it('stops the run at a wrong key, which comes as a 400', async () => {
    const error = { code: 400, message: 'API key not valid. Please pass a valid API key.' };
    await expect((await playRaw(spec, failing(400, { error }))).run()).rejects.toBeInstanceOf(StopRunError);
  });

  it('reads the wait in the body of a 429', async () => {
    const error = { code: 429, message: 'Slow down.', details: [{ retryDelay: '7200s' }] };
    await expect((await playRaw(spec, failing(429, { error }))).run()).rejects.toThrow('wait of 7200 s');
  });
});

describe('azure:', () => {
  it.each([
    ['responses', undefined, '/openai/v1/responses'],
    ['chat', 'chat', '/openai/v1/chat/completions'],
  ] as const)('speaks %s to a deployment', async (wire, openaiApi, path) => {
    setVariables({ AZURE_OPENAI_API_KEY: KEY });
    const turns = [{ reasoning: 'Hmm.', calls: [echo('a')] }, SUBMIT];
    const answer = inTurn(
      ...turns.map((turn, at) => eventStream(wireEvents(wire, wireReply(wire, turn, at)))),
    );
    const { run, requests } = await playRaw('azure:mine', answer, { openaiApi, reasoningEffort: 'low' });
    expect((await run()).stop).toBe('finished');
    expect(requests[1]).toMatchObject({
      path,
      headers: { 'api-key': KEY },
      body: { model: 'mine', stream: true },
    });
    expect(requests[1].headers).not.toHaveProperty('authorization');
    if (wire === 'chat') expect(requests[1].body.reasoning_effort).toBe('low');
    else {
      expect(requests[1].body).toMatchObject({
        store: false,
        include: ['reasoning.encrypted_content'],
        reasoning: { effort: 'low' },
      });
      expect(requests[1].body.input[2]).toMatchObject({
        type: 'reasoning',
        encrypted_content: 'signature_0',
      });
    }
  });

  it('takes its content filter as a refusal', async () => {
    const error = { code: 'content_filter', innererror: { code: 'ResponsibleAIPolicyViolation' } };
    expect((await (await playRaw('azure:mine', failing(400, { error }))).run()).stop).toBe('refused');
  });
});

describe('openrouter:', () => {
  const chunk = (delta: object, ending = {}) => ({
    id: 'r',
    model: 'm',
    choices: [{ index: 0, delta, ...ending }],
  });

  it('sends whole reasoning details back, and counts thinking', async () => {
    setVariables({ OPENROUTER_API_KEY: KEY });
    const detail = (fields: object) => ({
      type: 'reasoning.text',
      format: 'anthropic-claude-v1',
      index: 0,
      ...fields,
    });
    const sealed = { type: 'reasoning.encrypted', data: 'sealed', index: 1 };
    const call = {
      index: 0,
      id: 'a',
      type: 'function',
      function: { name: 'echo', arguments: '{"text":"a"}' },
    };
    const usage = {
      prompt_tokens: 100,
      completion_tokens: 510,
      total_tokens: 610,
      completion_tokens_details: { reasoning_tokens: 500 },
    };
    const first = eventStream([
      chunk({ reasoning: 'H', reasoning_details: [detail({ text: 'H' })] }),
      chunk({ reasoning: 'mm', reasoning_details: [detail({ text: 'mm' })] }),
      chunk({ reasoning: null, reasoning_details: [detail({ signature: 'signed' }), sealed] }),
      chunk({ reasoning_details: [], tool_calls: [call] }, { finish_reason: 'tool_calls' }),
      { ...chunk({}, { finish_reason: null }), usage },
      '[DONE]',
    ]);
    const answer = inTurn(
      `: OPENROUTER PROCESSING\n\n${first}`,
      JSON.stringify(wireReply('chat', SUBMIT, 1)),
    );
    const { run, requests, eventsOf } = await playRaw('openrouter:anthropic/m', answer, {
      reasoningEffort: 'low',
    });
    expect((await run()).stop).toBe('finished');
    expect(eventsOf('assistant')[0]).toMatchObject({ reasoning: 'Hmm', usage: { output_tokens: 510 } });
    expect(requests[1]).toMatchObject({
      path: '/api/v1/chat/completions',
      headers: { authorization: `Bearer ${KEY}` },
      body: { model: 'anthropic/m', reasoning: { effort: 'low' }, cache_control: { type: 'ephemeral' } },
    });
    expect(requests[1].body.messages[2].reasoning_details).toEqual([
      detail({ text: 'Hmm', signature: 'signed' }),
      sealed,
    ]);
  });

  it("takes the model's own reason as a refusal", async () => {
    const events = [
      chunk({ content: '' }, { finish_reason: 'stop', native_finish_reason: 'refusal' }),
      '[DONE]',
    ];
    expect((await (await playRaw('openrouter:a/m', inTurn(eventStream(events)))).run()).stop).toBe('refused');
  });
});

describe('bedrock:', () => {
  const spec = 'bedrock:us.anthropic.claude-haiku-4-5-v1:0';
  const codec = new EventStreamCodec(
    (bytes) => Buffer.from(bytes).toString(),
    (text) => Buffer.from(text),
  );
  const frames =
    (...turns: [string, object][][]) =>
    (response, { index }) => {
      response.writeHead(200, { 'content-type': 'application/vnd.amazon.eventstream' });
      for (const [value, payload] of turns[index]) {
        const kind = value.endsWith('Exception') ? 'exception' : 'event';
        const headers = {
          ':message-type': { type: 'string', value: kind },
          [`:${kind}-type`]: { type: 'string', value },
        };
        const frame = codec.encode({ headers, body: Buffer.from(JSON.stringify(payload)) });
        response.write(frame.subarray(0, 3));
        response.write(frame.subarray(3));
      }
      response.end();
    };
  const delta = (contentBlockIndex: number, piece: object) => [
    'contentBlockDelta',
    { contentBlockIndex, delta: piece },
  ];
  const start = (name: string) => [
    'contentBlockStart',
    { contentBlockIndex: 1, start: { toolUse: { toolUseId: name, name } } },
  ];
  const end = (stopReason: string) => [
    ['messageStop', { stopReason }],
    [
      'metadata',
      {
        usage: { inputTokens: 60, cacheReadInputTokens: 40, outputTokens: 510, totalTokens: 610 },
        metrics: { latencyMs: 1 },
      },
    ],
  ];
  const submit = [start('submit'), ...end('tool_use')];

  it('reads its binary stream, sends signatures back, and marks the cache', async () => {
    setVariables({ AWS_BEARER_TOKEN_BEDROCK: KEY });
    const first = [
      ['messageStart', { role: 'assistant' }],
      ...[{ text: 'H' }, { text: 'mm' }, { signature: 'signed' }].map((piece) =>
        delta(0, { reasoningContent: piece }),
      ),
      start('echo'),
      ...['{"text"', ':"a"}'].map((input) => delta(1, { toolUse: { input } })),
      ...end('tool_use'),
    ];
    const thinking = { type: 'enabled', budget_tokens: 1024 };
    const settings = { temperature: 0.3, providerOptions: { additionalModelRequestFields: { thinking } } };
    const { run, requests, eventsOf, echoed } = await playRaw(spec, frames(first, submit), settings);
    expect([(await run()).stop, echoed]).toEqual(['finished', ['a']]);
    expect(eventsOf('assistant')[0]?.usage).toMatchObject({
      input_tokens: 100,
      cached_input_tokens: 40,
      output_tokens: 510,
    });
    const { path, headers, body } = requests[1];
    expect([path, headers.authorization]).toEqual([
      '/model/us.anthropic.claude-haiku-4-5-v1%3A0/converse-stream',
      `Bearer ${KEY}`,
    ]);
    expect(body.messages[1].content[0]).toEqual({
      reasoningContent: { reasoningText: { text: 'Hmm', signature: 'signed' } },
    });
    expect(body.system[1]).toEqual({ cachePoint: { type: 'default' } });
    expect(body.additionalModelRequestFields).toEqual({ thinking });
    expect(body.inferenceConfig?.temperature).toBeUndefined();
  });

  it('signs the body as it is sent, and never sends the secret', async () => {
    const credentials = { accessKeyId: 'MADEUP', secretAccessKey: KEY, sessionToken: 'session-0123456789' };
    setVariables({
      AWS_ACCESS_KEY_ID: 'MADEUP',
      AWS_SECRET_ACCESS_KEY: KEY,
      AWS_SESSION_TOKEN: credentials.sessionToken,
      AWS_REGION: 'eu-west-1',
    });
    const { run, requests, url } = await playRaw(spec, frames(submit), {
      providerOptions: { requestMetadata: { a: 'b' } },
    });
    await run();
    const [{ path, headers, text }] = requests;
    const expected = new AwsV4Signer({
      ...credentials,
      url: url + path,
      body: text,
      service: 'bedrock',
      region: 'eu-west-1',
      datetime: headers['x-amz-date'],
    });
    expect(headers).toMatchObject({
      authorization: await expected.authHeader(),
      'x-amz-security-token': credentials.sessionToken,
    });
    expect(JSON.stringify(requests)).not.toContain(KEY);
  });

  it('sends no credentials when the variables hold none', async () => {
    const { run, requests } = await playRaw(spec, frames(submit));
    await run();
    expect(requests[0].headers).not.toHaveProperty('authorization');
  });

  it('retries after an exception in the stream', async () => {
    const { run, notices } = await playRaw(
      spec,
      frames([['modelStreamErrorException', { message: 'Broken.' }]], submit),
    );
    expect((await run()).stop).toBe('finished');
    expect(notices).toEqual([expect.stringContaining('Broken.; retry 1')]);
  });

  it.each(['guardrail_intervened', 'content_filtered'])('takes %s as a refusal', async (reason) => {
    expect((await (await playRaw(spec, frames([start('submit'), ...end(reason)]))).run()).stop).toBe(
      'refused',
    );
  });
});

// These resolve an address and send nothing.
describe('the address', () => {
  const endpoint = async (spec: string, apiBase?: string, file = '') =>
    resolveEndpoint(
      parseAgentSpec(spec) as ModelSpec,
      { apiBase },
      await readEnvironment(`${scratch({ '.env': file })}/.env`),
    );

  it.each([
    ['google', { GOOGLE_GENERATIVE_AI_API_KEY: KEY }, 'https://generativelanguage.googleapis.com/v1beta'],
    ['openrouter', { OPENROUTER_API_KEY: KEY }, 'https://openrouter.ai/api/v1'],
    ['azure', { AZURE_API_KEY: KEY, AZURE_RESOURCE_NAME: 'mine' }, 'https://mine.openai.azure.com/openai/v1'],
    [
      'azure',
      { AZURE_API_KEY: KEY, AZURE_OPENAI_ENDPOINT: 'https://mine.openai.azure.com/' },
      'https://mine.openai.azure.com/openai/v1',
    ],
    [
      'bedrock',
      { AWS_BEARER_TOKEN_BEDROCK: KEY, AWS_REGION: 'eu-west-1' },
      'https://bedrock-runtime.eu-west-1.amazonaws.com',
    ],
  ])('of %s comes from %j, and needs a key', async (provider, variables, address) => {
    await expect(endpoint(`${provider}:m`, address)).rejects.toThrow(`Set ${Object.keys(variables)[0]}`);
    setVariables(variables);
    expect((await endpoint(`${provider}:m`)).address).toBe(address);
    await expect(endpoint(`${provider}:m`, 'https://api.openai.com/v1')).rejects.toThrow(
      `gets no ${provider} key`,
    );
  });

  it("may be OpenRouter's or Azure's for openai:", async () => {
    for (const address of ['https://openrouter.ai/api/v1', 'https://mine.openai.azure.com/openai/v1']) {
      expect((await endpoint('openai:m', address)).address).toBe(address);
    }
  });

  it("is not taken from .env for the user's own key, or from a region that names a host", async () => {
    setVariables({ AZURE_API_KEY: KEY, AWS_REGION: 'other.test/' });
    await expect(endpoint('azure:m', undefined, 'AZURE_RESOURCE_NAME=other')).rejects.toThrow(
      "needs its server's address",
    );
    await expect(endpoint('bedrock:m')).rejects.toThrow(
      'AWS_REGION or AWS_DEFAULT_REGION must be a plain name',
    );
  });

  it.each([
    ['google', { GEMINI_API_KEY: KEY }, 'https://generativelanguage.googleapis.com/v1beta'],
    ['openrouter', { OPENROUTER_API_KEY: KEY }, 'https://openrouter.ai/api/v1'],
    ['azure', { AZURE_API_KEY: KEY, AZURE_RESOURCE_NAME: 'mine' }, 'https://mine.openai.azure.com/openai/v1'],
    [
      'bedrock',
      { AWS_ACCESS_KEY_ID: 'ID', AWS_SECRET_ACCESS_KEY: KEY, AWS_REGION: 'eu-west-1' },
      'https://bedrock-runtime.eu-west-1.amazonaws.com',
    ],
  ])("of %s must be the worker's own to get its key", async (provider, variables, own) => {
    setVariables(variables);
    const admit = (apiBase: string) =>
      admitAgents([`${provider}:m`], { apiBase }, { apiBases: [], agents: [] });
    expect((await admit(own)).apiBases).toEqual({ [provider]: own });
    await expect(admit('https://other.openai.azure.com/openai/v1')).rejects.toThrow('--allow-api-base');
  });

  it('is recorded with the run when it comes from a region', async () => {
    setVariables({ AWS_REGION: 'eu-west-1' });
    expect((await resolveApiBases([], ['bedrock'])).apiBases).toEqual({
      bedrock: 'https://bedrock-runtime.eu-west-1.amazonaws.com',
    });
  });
});
