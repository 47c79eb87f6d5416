import { describe, expect, it } from 'vitest';
import type { ModelSettings } from '../index.js';
import { echo, play, ROUTES, SUBMIT } from '../testing/play.js';

const sampling = {
  temperature: 0.3,
  topP: 0.9,
  topK: 20,
  maxTokens: 99,
  frequencyPenalty: 0.1,
  presencePenalty: 1.5,
  seed: 7,
};
const onWire = {
  temperature: 0.3,
  top_p: 0.9,
  top_k: 20,
  max_tokens: 99,
  frequency_penalty: 0.1,
  presence_penalty: 1.5,
  seed: 7,
};

async function sent(spec: string, settings: ModelSettings) {
  const { run, requests, notices } = await play({ spec }, [SUBMIT], settings);
  await run();
  return { body: requests[0]?.body, notices };
}

describe('settings on the wire', () => {
  it.each(['compatible', 'poolside', 'antares', 'openai'])(
    '%s sends all sampling and the whole id',
    async (provider) => {
      const { body, notices } = await sent(`${provider}:org/m:8b`, sampling);
      expect(body).toMatchObject({ ...onWire, model: 'org/m:8b' });
      expect(notices).toEqual([]);
    },
  );

  it.each(ROUTES)('$name leaves out what is null', async ({ spec, settings }) => {
    const { body } = await sent(spec, { ...settings, temperature: null, topP: null, topK: null, seed: null });
    for (const name of ['temperature', 'top_p', 'top_k', 'seed']) expect(body).not.toHaveProperty(name);
  });

  it.each(ROUTES)(
    '$name sends provider options as they are, and drops a null one',
    async ({ spec, settings }) => {
      const extra = { min_p: 0.05, chat_template_kwargs: { enable_thinking: false } };
      const { body } = await sent(spec, {
        ...settings,
        temperature: 1,
        providerOptions: { ...extra, temperature: null },
      });
      expect(body).toMatchObject(extra);
      expect(body).not.toHaveProperty('temperature');
    },
  );

  it.each<[string, ModelSettings, object]>([
    ['compatible:m', {}, { reasoning_effort: 'high', tool_choice: 'required' }],
    ['openai:gpt-5', {}, { reasoning_effort: 'high', tool_choice: 'required' }],
    ['openai:gpt-5', { openaiApi: 'responses' }, { reasoning: { effort: 'high' }, tool_choice: 'required' }],
    ['openai:gpt-oss', { openaiApi: 'responses' }, { reasoning: { effort: 'high' } }],
    ['anthropic:claude-opus-4-6', {}, { output_config: { effort: 'high' }, tool_choice: { type: 'any' } }],
  ])('%s %j sends effort and tool choice', async (spec, settings, expected) => {
    const { body } = await sent(spec, { ...settings, reasoningEffort: 'high', toolChoice: 'required' });
    expect(body).toMatchObject(expected);
  });

  it('tells of a setting that the model does not take', async () => {
    const { body, notices } = await sent('openai:gpt-5', { temperature: 0.3, maxTokens: 99 });
    expect(body).toMatchObject({ max_completion_tokens: 99 });
    expect(body).not.toHaveProperty('temperature');
    expect(notices).toEqual([expect.stringContaining('temperature is not supported')]);
  });

  it("drops the temperature that Anthropic's thinking forbids", async () => {
    const thinking = { type: 'enabled', budget_tokens: 2048 };
    const settings = { temperature: 0.3, maxTokens: 4096, providerOptions: { thinking } };
    const { body, notices } = await sent('anthropic:claude-haiku-4-5', settings);
    expect(body).toMatchObject({ thinking, max_tokens: 4096 });
    expect(body).not.toHaveProperty('temperature');
    expect(notices).toEqual([expect.stringContaining('temperature is not supported')]);
  });

  it('keeps optional arguments optional on the responses API', async () => {
    const { body } = await sent('openai:gpt-5', { openaiApi: 'responses' });
    expect(body.tools[0]).toMatchObject({ strict: false, parameters: { required: ['text'] } });
    expect(body.tools[0].parameters.properties.times).toEqual({ type: 'integer', default: 1 });
  });

  it("gives Antares its stop strings and lifts the endpoint's own 16-token limit", async () => {
    const { body } = await sent('antares:m', { maxTokens: null });
    expect(body).toMatchObject({ stop: ['<|end_of_text|>', '<|start_of_role|>'], max_tokens: null });
  });

  it.each(ROUTES)('$name takes a base with a last slash or with no /v1', async (route) => {
    const { run, server } = await play(route, [SUBMIT]);
    for (const apiBase of [`${server.url}/`, server.url.replace('/v1', '')]) {
      expect((await run({ apiBase })).stop).toBe('finished');
    }
  });
});

describe('reasoning in the history', () => {
  async function secondRequest(spec: string, settings: ModelSettings = {}) {
    const { run, requests, eventsOf } = await play(
      { spec },
      [{ reasoning: 'Hmm.', calls: [echo('a')] }, SUBMIT],
      settings,
    );
    await run();
    expect(eventsOf('assistant')[0]?.reasoning).toBe('Hmm.');
    return requests[1]?.body;
  }

  it('goes back to Anthropic with its signature', async () => {
    const { messages } = await secondRequest('anthropic:claude-haiku-4-5');
    expect(messages[1].content[0]).toEqual({ type: 'thinking', thinking: 'Hmm.', signature: 'signature_0' });
  });

  it('goes back to OpenAI encrypted, with nothing stored there', async () => {
    const body = await secondRequest('openai:gpt-5', { openaiApi: 'responses' });
    expect(body).toMatchObject({ store: false, include: ['reasoning.encrypted_content'] });
    expect(body.input[2]).toMatchObject({ type: 'reasoning', encrypted_content: 'signature_0' });
  });

  it('goes back to a compatible server and to Antares', async () => {
    expect((await secondRequest('compatible:m')).messages[2].reasoning_content).toBe('Hmm.');
    expect((await secondRequest('antares:m')).prompt).toContain('<think>\nHmm.\n</think>\n<tool_call>');
  });

  it("keeps Gemini's signature on a call", async () => {
    const extra_content = { google: { thought_signature: 'signed' } };
    const call = { id: 'a', function: { name: 'echo', arguments: '{"text":"a"}' }, extra_content };
    const first = { status: 200, body: { choices: [{ message: { tool_calls: [call] } }] } };
    const { run, requests } = await play({ spec: 'compatible:gemini' }, [first, SUBMIT]);
    await run();
    expect(requests[1]?.body.messages[2].tool_calls[0]).toMatchObject({ extra_content });
  });
});

it("marks Anthropic's cache at the system prompt and the latest message, and prices its reads and writes", async () => {
  const usage = { input: 10_000, cached: 6000, cacheWrite: 3000, output: 100 };
  const script = [{ calls: [echo('a')], usage }];
  const { run, requests, eventsOf } = await play({ spec: 'anthropic:claude-haiku-4-5' }, script);
  await run();
  const body = requests[4]?.body;
  expect(JSON.stringify(body).match(/cache_control/g)).toHaveLength(2);
  expect(body.system[0].cache_control).toEqual({ type: 'ephemeral' });
  expect(body.messages.at(-1).content[0].cache_control).toEqual({ type: 'ephemeral' });
  expect(eventsOf('assistant')[0]?.usage).toEqual({
    input_tokens: 10_000,
    cached_input_tokens: 6000,
    output_tokens: 100,
    cost_usd: (1000 * 1 + 6000 * 0.1 + 3000 * 1.25 + 100 * 5) / 1e6,
  });
});
