import { describe, expect, test } from 'vitest';
import { StopRunError } from '../../errors/index.js';
import { createLocalGate } from '../../runs/local-gate.js';
import { createEpisodeService } from '../mcp/episode-service.js';
import { requirePrices } from '../prices.js';
import { createRedactor } from '../redact.js';
import { APIS, KEYS, startGateway } from '../testing/gateway-client.js';
import { checkGateway } from './open-gateway.js';

const SHELL = { name: 'shell', arguments: { command: 'list-the-files' }, id: 'c1' };
const [MESSAGES, RESPONSES, CHAT] = APIS;
const failure = (words: RegExp) => ({
  failure: expect.objectContaining({ message: expect.stringMatching(words) }),
});

describe.each(APIS.flatMap((each) => [false, true].map((stream) => ({ ...each, stream }))))(
  '$api, stream $stream',
  ({ api, path, target, answering, stream, ...rest }) => {
    const first = { ...rest.first, stream };

    test('traces each reply, call and result once, with tokens and cost', async () => {
      const usage = { input: 1000, cached: 600, cacheWrite: api === 'messages' ? 200 : 0, output: 50 };
      const script = [{ text: 'Looking.', reasoning: 'Hm.', calls: [SHELL], usage }, { text: 'Done.' }];
      const { send, gateway, events, gate } = await startGateway(script, target);
      expect((await send(path, first)).text).toContain('shell');
      await send(path, { ...first, ...answering('c1', `a.c ${KEYS.openai}`) });
      await send(path, { ...first, ...answering('c1', 'a.c') });

      const cost = expect.closeTo(api === 'messages' ? 0.00076 : 0.0015, 9);
      expect(events).toMatchObject([
        {
          type: 'assistant',
          text: 'Looking.',
          reasoning: 'Hm.',
          calls: [SHELL],
          usage: { input_tokens: 1000, cached_input_tokens: 600, output_tokens: 50, cost_usd: cost },
        },
        { type: 'tool', call_id: 'c1', name: 'shell', text: expect.stringMatching(/^a\.c (?!made-up)/) },
        { type: 'assistant', text: 'Done.' },
        { type: 'assistant', text: 'Done.' },
      ]);
      expect(gate.slice(0, 3)).toEqual([target.provider, cost, 'release']);
      expect(gateway.turns()).toBe(3);
      expect(await gateway.close()).toBeUndefined();
    });

    test('keeps a call in a refused reply from the agent', async () => {
      const refused = {
        text: 'Well.',
        calls: [SHELL],
        finishReason: api === 'messages' ? 'refusal' : 'content_filter',
      };
      const output = [{ type: 'function_call', call_id: 'c1', name: 'shell', arguments: '{}' }];
      const body = { status: 'incomplete', incomplete_details: { reason: 'content_filter' }, output };
      const { send, gateway } = await startGateway(
        [api === 'responses' ? { status: 200, body } : refused],
        target,
      );
      expect((await send(path, first)).text).not.toMatch(/shell|c1/);
      expect(await gateway.ended).toEqual({ stop: 'refused' });
    });

    test('retries unseen by the agent', async () => {
      const busy = { status: 429, headers: { 'retry-after-ms': '1' } };
      const { send, eventsOf } = await startGateway(
        ({ index }) => (index < 2 ? busy : { calls: [SHELL] }),
        target,
      );
      expect(await send(path, first)).toMatchObject({ status: 200, whole: true });
      expect(eventsOf('note').map(({ text }) => text.match(/retry \d/)?.[0])).toEqual(['retry 1', 'retry 2']);
    });
  },
);

describe('what is sent on', () => {
  test.each(APIS)("$api gets the harness's key, and none of the agent's headers or query", async (each) => {
    const { send, requests } = await startGateway([{}]);
    const own = ['authorization', 'x-api-key', 'cookie', 'openai-organization', 'x-forwarded-host', 'host'];
    const headers = { ...Object.fromEntries(own.map((name) => [name, 'agents-own'])), 'anthropic-beta': 'b' };
    await send(`${each.path}?key=agents-own`, { ...each.first, plugins: ['agents-own'] }, { headers });
    expect(requests).toMatchObject([{ path: each.path, headers: { 'anthropic-beta': 'b' } }]);
    const sent = JSON.stringify(requests);
    expect(sent).not.toContain('agents-own');
    expect(Object.values(KEYS).filter((key) => sent.includes(key))).toEqual([KEYS[each.target.provider]]);
  });

  test('no other path, method, API, model or stored reply', async () => {
    const { send, requests, gateway, server } = await startGateway([{}], RESPONSES.target);
    const paths = ['/v1/files', '/v1/responses/r1', '/v1/responses/../files', `${server.url}/responses`];
    for (const path of paths) expect((await send(path, RESPONSES.first)).status).toBe(404);
    expect((await send(RESPONSES.path, undefined, { method: 'GET' })).status).toBe(404);
    expect((await send(RESPONSES.path, '{"model"')).status).toBe(400);
    expect((await send(MESSAGES.path, RESPONSES.first)).status).toBe(403);
    for (const change of [{ previous_response_id: 'r1' }, { model: 'gpt-5' }]) {
      expect((await send(RESPONSES.path, { ...RESPONSES.first, ...change })).status).toBe(403);
    }
    expect(requests).toEqual([]);
    expect(await gateway.close()).toEqual(failure(/never got to act.*only the model gpt-4.1 .* not gpt-5/));
  });

  test.each([
    'gpt-4o-search-preview',
    'o3-deep-research',
    'openai/gpt-5:online',
    'perplexity/sonar',
    'groq/compound',
  ])('not %s, which searches by itself', async (model) => {
    const { send, requests } = await startGateway([{}]);
    expect((await send(CHAT.path, { ...CHAT.first, model })).status).toBe(403);
    expect(requests).toEqual([]);
    await expect(checkGateway({ name: 'a', provider: 'openai', model, settings: {} })).rejects.toThrow(
      /searches/,
    );
  });

  test('a redirect is not followed', async () => {
    const moved = { status: 307, headers: { location: '/v1/responses' } };
    const { send, requests, gateway } = await startGateway([moved]);
    expect((await send(CHAT.path, CHAT.first)).status).toBe(400);
    expect(requests).toHaveLength(1);
    expect(await gateway.ended).toEqual({ failure: expect.any(StopRunError) });
  });

  test('counting tokens is no turn', async () => {
    const { send, gateway, gate } = await startGateway([{ status: 200, body: { input_tokens: 7 } }]);
    expect((await send('/v1/messages/count_tokens?beta=true', MESSAGES.first)).text).toBe(
      '{"input_tokens":7}',
    );
    expect([gateway.turns(), gate]).toEqual([0, []]);
  });
});

describe('endings', () => {
  test.each([400, 401])(
    'an error %i that quotes the key shows it to no one, and is no result',
    async (status) => {
      const body = { error: { message: `Bad: ${KEYS.anthropic}` } };
      const { send, gateway, events } = await startGateway([{ status, body }]);
      const reply = await send(MESSAGES.path, MESSAGES.first);
      const ending = (await gateway.close()) as { failure: Error };
      expect(ending).toEqual(failure(/Bad: /));
      expect(JSON.stringify([reply, events, ending.failure.message])).not.toContain(KEYS.anthropic);
    },
  );

  test('the turn limit holds for requests made at once', async () => {
    const { send, gateway, requests } = await startGateway([{ calls: [SHELL] }], { maxTurns: 2 });
    await Promise.all([1, 2, 3, 4].map(() => send(CHAT.path, CHAT.first)));
    expect(requests).toHaveLength(2);
    expect(await gateway.ended).toEqual({ stop: 'out-of-turns' });
  });

  test.each([
    ['gpt-4.1', 1, /cost limit/],
    ['unpriced', 0, /needs a price for openai:unpriced/],
  ])('the cost limit stops %s', async (model, allowed, words) => {
    const gate = createLocalGate({ maxCostUsd: 0.0001 });
    const { send, gateway, requests } = await startGateway([{ calls: [SHELL] }], { gate });
    await Promise.all([1, 2, 3].map(() => send(CHAT.path, { ...CHAT.first, model })));
    expect(requests).toHaveLength(allowed);
    expect(await gateway.ended).toEqual({ failure: expect.any(StopRunError) });
    expect(await gateway.close()).toEqual(failure(words));
  });

  test.each([
    [['call', 'full'], { stop: 'context-exceeded' }],
    [['call', 'full', 'call'], undefined],
    [['full'], failure(/never got to act: its context was full/)],
    [['empty'], failure(/never got to act: its replies were empty/)],
    [['prose'], undefined],
    [['call', 'bad'], failure(/HTTP 400/)],
    [['bad', 'call'], undefined],
    [[], undefined],
  ] as const)('after %j', async (steps, ending) => {
    const full = { status: 400, body: { error: { message: 'prompt is too long' } } };
    const replies = {
      call: { calls: [SHELL] },
      full,
      empty: {},
      prose: { text: 'No.' },
      bad: { status: 400 },
    };
    const { send, gateway } = await startGateway(({ index }) => replies[steps[index] ?? 'bad']);
    for (const step of steps) {
      const { text } = await send(MESSAGES.path, MESSAGES.first);
      expect(text.includes('prompt is too long')).toBe(step === 'full');
    }
    expect(await gateway.close()).toEqual(ending);
  });

  test.each([
    { delayMs: 100, stopped: false, last: { type: 'assistant' } },
    { delayMs: 60_000, stopped: true, last: { text: expect.stringMatching(/cancelled/) } },
  ])(
    'closing counts a request under way, unless the run was stopped: $stopped',
    async ({ delayMs, stopped, last }) => {
      const { send, gateway, requests, gate, events, stopper } = await startGateway([{ delayMs }]);
      const sent = send(CHAT.path, CHAT.first).catch(() => {});
      await expect.poll(() => requests, { interval: 5 }).toHaveLength(1);
      if (stopped) stopper.abort();
      await gateway.close();
      await sent;
      expect(events).toMatchObject([last]);
      expect(gate.at(-1)).toBe('release');
    },
  );
});

test('a write to the one-hour cache, and the compacting of a history, are paid for', async () => {
  const usage = {
    input_tokens: 100,
    output_tokens: 10,
    cache_creation_input_tokens: 3000,
    cache_creation: { ephemeral_5m_input_tokens: 1000, ephemeral_1h_input_tokens: 2000 },
    iterations: [
      { type: 'compaction', input_tokens: 900, output_tokens: 90 },
      { type: 'message', input_tokens: 100, output_tokens: 10 },
    ],
  };
  const { send, events } = await startGateway([{ status: 200, body: { content: [], usage } }]);
  await send(MESSAGES.path, MESSAGES.first);
  const cost_usd = expect.closeTo((1000 * 1 + 1000 * 1.25 + 2000 * 2 + 100 * 5) / 1e6, 9);
  expect(events).toMatchObject([{ usage: { input_tokens: 4000, output_tokens: 100, cost_usd } }]);
});

test('a cost limit needs the price of a named model only', () => {
  expect(() => requirePrices(['claude-code:claude-haiku-4-5', 'sandboxed:true'], {})).not.toThrow();
  expect(() => requirePrices(['codex:unpriced'], {})).toThrow(/needs a price for openai:unpriced/);
});

test("a call of the harness's tools is traced once, whether the model or a script made it", async () => {
  const call = { id: 'c1', name: 'mcp__vulntrial__echo', arguments: { text: 'a' } };
  const { send, gateway, episode, events } = await startGateway([{ calls: [call] }, { text: 'Done.' }]);
  const service = createEpisodeService(episode, gateway.toolContext, createRedactor([]));
  await send(MESSAGES.path, MESSAGES.first);
  await service.answer('echo', { text: 'a' });
  await send(MESSAGES.path, { ...MESSAGES.first, ...MESSAGES.answering('c1', 'echo a') });
  await service.answer('submit', {});
  expect(events).toMatchObject([
    { type: 'assistant', calls: [call] },
    { type: 'tool', call_id: 'c1', text: 'echo a' },
    { type: 'assistant', text: 'Done.' },
    { type: 'assistant', calls: [{ name: 'submit' }] },
    { type: 'tool', name: 'submit' },
  ]);
});
