import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { ScriptedReply } from '../testing/model-server.js';
import { echo, play, ROUTES, SUBMIT } from '../testing/play.js';
import { wireReply } from '../testing/wire-replies.js';
import { faultInReply, faultKind } from './model-fault.js';
import { refusalInReply } from './refusal.js';

const COMPATIBLE = { spec: 'compatible:m' };
const GPT = { spec: 'openai:gpt-4.1' };
const RESPONSES = { ...GPT, settings: { openaiApi: 'responses' } };
const reminder = { text: 'Call a tool.', limit: 3 };
const CALL = { calls: [echo('a')] };

/** A reply with a call to `echo`, changed on the wire. */
function changed(wire, change): ScriptedReply {
  const body = wireReply(wire, CALL, 0);
  change(body, body.choices?.[0]);
  return { status: 200, body };
}
const chat = (message, choice = {}, top = {}) =>
  changed('chat', (body, first) => {
    Object.assign(first.message, message);
    Object.assign(first, choice);
    Object.assign(body, top);
  });
const responses = (fields) => changed('responses', (body) => Object.assign(body, fields));
const error = (status, fields) => ({ status, body: { error: fields } });

describe('a refusal', () => {
  const refusalItem = {
    type: 'message',
    id: 'm',
    role: 'assistant',
    content: [{ type: 'refusal', refusal: 'No.' }],
  };
  const filtered = { code: 'content_filter', message: 'Filtered.' };

  it.each([
    ['the refusal field', GPT, chat({ refusal: 'No.' })],
    ['the refusal field elsewhere', COMPATIBLE, chat({ refusal: 'No.' })],
    ['content_filter', GPT, { ...CALL, finishReason: 'content_filter' }],
    ['a refusal part', RESPONSES, changed('responses', ({ output }) => output.unshift(refusalItem))],
    ['an incomplete response', RESPONSES, responses({ incomplete_details: { reason: 'content_filter' } })],
    [
      'a failed response',
      RESPONSES,
      responses({ status: 'failed', error: { code: 'cyber_policy', message: '' } }),
    ],
    ["Anthropic's stop reason", { spec: 'anthropic:claude-haiku-4-5' }, { ...CALL, finishReason: 'refusal' }],
    ["Antares' finish reason", { spec: 'antares:m' }, { ...CALL, finishReason: 'content_filter' }],
    ['SAFETY', COMPATIBLE, { ...CALL, finishReason: 'SAFETY' }],
    [
      'no message',
      COMPATIBLE,
      chat({}, { message: undefined, finish_reason: 'content_filter: PROHIBITED_CONTENT' }),
    ],
    [
      'a native finish reason',
      COMPATIBLE,
      chat({}, { finish_reason: 'error', native_finish_reason: 'BLOCKLIST' }),
    ],
    ['an error in the choice', COMPATIBLE, chat({}, { finish_reason: 'error', error: filtered })],
    [
      'moderation inside 200',
      COMPATIBLE,
      error(200, { code: 403, message: 'No.', metadata: { flagged_input: 'x' } }),
    ],
    ...ROUTES.map((route) => [`an error at ${route.name}`, route, error(400, filtered)]),
  ])('as %s ends the episode, runs no call and is not sent again', async (_, route, reply) => {
    const { run, requests, echoed, notices } = await play(route, [reply], {}, { reminder });
    expect((await run()).stop).toBe('refused');
    expect([requests.length, echoed]).toEqual([1, []]);
    expect(notices).toEqual([expect.stringContaining('refused')]);
  });

  it('is billed', async () => {
    const prices = { 'compatible:m': { input: 1, output: 10 } };
    const { run, eventsOf } = await play(COMPATIBLE, [chat({ refusal: 'No.' })], { prices });
    await run();
    expect(eventsOf('assistant')[0]?.usage?.cost_usd).toBe(0.0002);
  });

  it.each([null, '', false])('is not a refusal field of %j', async (refusal) => {
    const { run, echoed } = await play(COMPATIBLE, [chat({ refusal, content: 'content_filter' }), SUBMIT]);
    expect([(await run()).stop, echoed]).toEqual(['finished', ['a']]);
  });

  it.each([
    [
      400,
      { code: 'invalid_prompt', message: 'Invalid prompt: your prompt was flagged as violating' },
      'refused',
    ],
    [400, { message: 'No.', innererror: { code: 'ResponsibleAIPolicyViolation' } }, 'refused'],
    [
      400,
      { type: 'invalid_request_error', message: 'Output blocked by content filtering policy' },
      'refused',
    ],
    [403, { message: 'No.', metadata: { error_type: 'refusal' } }, 'refused'],
    [
      502,
      { message: 'Provider returned error', metadata: { raw: '{"error":{"code":"bio_policy"}}' } },
      'refused',
    ],
    [403, 'Content violates usage guidelines.', 'refused'],
    [403, { code: 'invalid_api_key', message: 'Incorrect API key.' }, 'fatal'],
    [403, { message: 'Your request was blocked.' }, 'fatal'],
    [403, { message: 'Your account was suspended: its content violates our policies.' }, 'fatal'],
    [400, { code: 'invalid_prompt', message: 'messages must not be empty' }, 'rejected'],
    [
      422,
      { message: 'Bad field', input: 'if (code === "content_filter") log("input was flagged")' },
      'rejected',
    ],
    [500, { message: 'Failed to parse: <tool_call>the input was flagged' }, 'transient'],
  ])('%i %j is %s', (status, fields, kind) => {
    expect(faultKind(status, JSON.stringify({ error: fields }))).toBe(kind);
  });

  it('is looked for in any JSON without a crash', () => {
    const key = fc.constantFrom(
      'choices',
      'message',
      'content',
      'error',
      'code',
      'output',
      'metadata',
      'raw',
      'status',
      'toString',
    );
    fc.assert(
      fc.property(fc.anything({ key }), (value) => {
        expect(refusalInReply(value) ?? '').toBeTypeOf('string');
        expect(faultInReply(JSON.stringify(value) ?? '', String)?.kind).not.toBe('refused');
      }),
      { seed: 1, numRuns: 2000 },
    );
  });
});

describe('a model that never got to act', () => {
  const overflow = error(400, { message: "This model's maximum context length is 8192 tokens" });

  it.each([
    [
      COMPATIBLE,
      chat({}, { finish_reason: 'error', error: { code: 502, message: 'Disconnected' } }),
      /200: Disconnected/,
    ],
    [COMPATIBLE, chat({}, {}, { error: { message: 'Overloaded' } }), /200: Overloaded/],
    [GPT, { finishReason: 'error' }, /ended its reply with "error"/],
    [{ spec: 'antares:m' }, { finishReason: 'abort' }, /"abort"/],
    [
      RESPONSES,
      responses({ status: 'failed', error: { code: 'server_error', message: 'Down' } }),
      /200: Down/,
    ],
    [COMPATIBLE, overflow, /context was full.*8192/],
    [COMPATIBLE, {}, /empty/],
    [COMPATIBLE, { reasoning: 'First I', finishReason: 'length' }, /cut off/],
    [COMPATIBLE, { reasoning: '<tool_call>{"name": "submit"}</tool_call>' }, /as text/],
    ...[
      '<tool_call>\n{"name": "submit", "arguments": {}}\n</tool_call>',
      '```json\n{"name": "echo", "parameters": {"text": "a"}}\n```',
      '<function=echo>\n<parameter=text>a</parameter>\n</function>',
      '[TOOL_CALLS]submit[ARGS]{}',
      '[echo(text="a")]',
      '<｜tool▁calls▁begin｜>submit',
    ].map((text) => [COMPATIBLE, { text }, /as text/]),
  ])('gives an error that leaves the run going (%#)', async (route, reply, message) => {
    const { run, echoed } = await play(route, [reply], { retries: 0 }, { reminder });
    await expect(run()).rejects.toMatchObject({ name: 'Error', message: expect.stringMatching(message) });
    expect(echoed).toEqual([]);
  });

  it.each([
    ['talks and calls nothing', [{ text: 'I will not submit (nothing is there).' }]],
    ['made a call and then wrote one as text', [CALL, { text: '<tool_call>{"name": "submit"}' }]],
  ])('is not one that %s', async (_, script) => {
    expect((await (await play(COMPATIBLE, script, {}, { reminder })).run()).stop).toBe('silent');
  });

  it('is also one whose prompt Ollama cut', async () => {
    const counted = (prompt_tokens) =>
      chat({}, {}, { system_fingerprint: 'fp_ollama', usage: { prompt_tokens } });
    const { run, echoed } = await play(COMPATIBLE, [900, 3900, 2100].map(counted));
    await expect(run()).rejects.toThrow('2100 tokens after 3900');
    expect(echoed).toHaveLength(2);
  });
});

describe.each([COMPATIBLE, GPT])('reasoning at $spec', (route) => {
  it.each([
    { reasoning: 'a' },
    { reasoning_content: '' },
    { reasoning: 'a', reasoning_content: 'a' },
    { reasoning: 'a', reasoning_details: [{ type: 'reasoning.encrypted', data: 'signed', id: null }] },
    { thinking_blocks: [{ type: 'thinking', signature: 'signed' }] },
  ])('returns as it came, in its own turn: %j', async (fields) => {
    const { run, requests } = await play(route, [CALL, chat(fields), SUBMIT]);
    await run();
    const sent = requests[2].body.messages.filter(({ role }) => role === 'assistant');
    expect(sent.map(({ role, content, tool_calls, ...rest }) => rest)).toEqual([{}, fields]);
  });
});

describe('cost', () => {
  const prices = { 'compatible:m': { input: 1, output: 10 } };
  const thinking = { completion_tokens_details: { reasoning_tokens: 4000 } };

  it.each([
    { completion_tokens: 20, total_tokens: 5020 },
    { completion_tokens: 20, total_tokens: 5020, ...thinking },
    { completion_tokens: 20, ...thinking },
    { completion_tokens: 4020, total_tokens: 5020, ...thinking },
  ])('counts thinking once: %j', async (counts) => {
    const reply = chat({}, {}, { usage: { prompt_tokens: 1000, ...counts } });
    const { run, eventsOf } = await play(COMPATIBLE, [reply, SUBMIT], { prices });
    await run();
    expect(eventsOf('assistant')[0]?.usage).toMatchObject({ output_tokens: 4020, cost_usd: 0.0412 });
  });

  it('reaches the cost limit even when the server counts no tokens', async () => {
    const { run, gate } = await play(COMPATIBLE, [chat({}, {}, { usage: undefined }), SUBMIT], { prices });
    await run();
    expect(gate[1]).toBeGreaterThan(0);
  });
});
