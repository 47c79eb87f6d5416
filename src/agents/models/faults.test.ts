import { describe, expect, it } from 'vitest';
import { StopRunError } from '../../errors/index.js';
import type { ScriptedReply } from '../testing/model-server.js';
import { echo, play, ROUTES, SUBMIT } from '../testing/play.js';
import type { Wire } from '../testing/wire-replies.js';
import { faultKind, ModelFault, retryAfterMs, serverMessage } from './model-fault.js';
import { retryWaitMs } from './retry-wait.js';

/** An error in the envelope of that wire format. */
function fault(wire: Wire, status: number, type: string, message: string): ScriptedReply {
  const body =
    wire === 'messages'
      ? { type: 'error', error: { type, message } }
      : { error: { message, type, param: null, code: type } };
  return { status, body };
}

const failureOf = (run: Promise<unknown>) =>
  run.then(
    () => expect.unreachable('the episode ended with a result'),
    (error: Error) => error,
  );

describe.each(ROUTES)('faults at the end of $name', (route) => {
  const { wire } = route;
  const limited = fault(wire, 429, 'rate_limit_error', 'Slow down.');

  it('three 429 replies: retries visibly after the wait that was asked for, and does not charge it', async () => {
    const arrivals: number[] = [];
    const { run, notices, eventsOf, gate } = await play(route, ({ index }) => {
      arrivals.push(performance.now());
      return index < 3 ? { ...limited, headers: { 'retry-after': '0.1' } } : SUBMIT;
    });
    const started = performance.now();
    const result = await run();

    expect(result).toMatchObject({ stop: 'finished', turns: 1 });
    expect((arrivals[3] as number) - (arrivals[0] as number)).toBeGreaterThan(290);
    expect(result.agentMs).toBeLessThan(performance.now() - started - 290);
    expect(notices).toEqual(
      [1, 2, 3].map((n) => expect.stringContaining(`429: Slow down.; retry ${n} of 5 in 0.1 s`)),
    );
    expect(eventsOf('note').map(({ text }) => text)).toEqual(notices);
    expect(gate.filter((step) => step === 'release')).toHaveLength(4);
  });

  it('endless 429 replies: gives up with an error that leaves the run going', async () => {
    const { run, requests } = await play(route, [{ ...limited, headers: { 'retry-after-ms': '1' } }], {
      retries: 2,
    });
    const error = await failureOf(run());
    expect(error).toMatchObject({ name: 'Error', message: expect.stringContaining('gave up after 3 tries') });
    expect(requests).toHaveLength(3);
  });

  it.each([
    [
      429,
      'insufficient_quota',
      'You exceeded your current quota, please check your plan and billing details.',
    ],
    [400, 'invalid_request_error', 'Your credit balance is too low to access the Anthropic API.'],
    [401, 'authentication_error', 'invalid x-api-key'],
    [403, 'permission_error', 'Not for this project.'],
    [404, 'model_not_found', 'The model `m` does not exist.'],
  ])('%i %s: stops the run with the message', async (status, type, message) => {
    const { run, requests } = await play(route, [fault(wire, status, type, message)]);
    const error = await failureOf(run());
    expect(error).toBeInstanceOf(StopRunError);
    expect(error.message).toContain(message);
    expect(requests).toHaveLength(1);
  });

  it('arguments "{": a tool error, and valid JSON in the history', async () => {
    const { run, requests, eventsOf, echoed } = await play(route, [
      { calls: [{ name: 'echo', arguments: '{' }] },
      SUBMIT,
    ]);
    expect((await run()).stop).toBe('finished');
    expect(echoed).toEqual([]);
    expect(eventsOf('assistant')[0]?.calls[0]?.arguments).toContain('{');
    expect(eventsOf('tool')[0]?.error).toBe('bad-arguments');
    expect(requests[1]?.calls).toMatchObject([{ name: 'echo', arguments: '{}' }]);
    expect(requests[1]?.replies[0]?.text).toContain('valid JSON');
  });

  it.each(['', 'same'])('id %j on every call: unique ids are made', async (id) => {
    const turn = { calls: [echo('a', id), echo('b', id)] };
    const { run, requests, eventsOf } = await play(route, [turn, turn, SUBMIT]);
    await run();
    const sent = requests[2]?.calls.map((call) => call.id) ?? [];
    expect(new Set(sent).size).toBe(wire === 'completions' ? 2 : 4);
    expect(requests[2]?.replies.map((reply) => reply.id)).toEqual(sent);
    const traced = eventsOf('tool').map((event) => event.call_id);
    expect(new Set(traced).size).toBe(sent.length + 1);
    expect([...sent, ...traced]).not.toContain('');
  });

  it('calls with finish reason stop: they run', async () => {
    const finishReason = wire === 'messages' ? 'end_turn' : 'stop';
    const { run, echoed } = await play(route, [{ calls: [echo('a')], finishReason }, SUBMIT]);
    expect((await run()).stop).toBe('finished');
    expect(echoed).toEqual(['a']);
  });

  it('a prompt that outgrows the context: its own stop reason', async () => {
    const message = {
      chat: "This model's maximum context length is 8192 tokens. However, your messages resulted in 8545 tokens.",
      responses: 'Your input exceeds the context window of this model.',
      messages: 'prompt is too long: 213462 tokens > 200000 maximum',
      completions:
        'request (18031 tokens) exceeds the available context size (8192 tokens), try increasing it',
    }[wire];
    const { run, eventsOf } = await play(route, [
      { calls: [echo('a')] },
      fault(wire, 400, 'invalid_request_error', message),
    ]);
    expect(await run()).toMatchObject({ stop: 'context-exceeded', turns: 1 });
    expect(eventsOf('note')[0]?.text).toContain(message);
  });

  it.each<[string, ScriptedReply]>([
    ['a 503', { status: 503, body: '<html>Bad day</html>' }],
    ['a dropped connection', { drop: true }],
    ['a 200 that is no reply', { status: 200, body: { choices: [] } }],
    ['a 200 that is cut short', { status: 200, body: '{"choices":[' }],
  ])('%s: is retried', async (_, first) => {
    const { run, notices } = await play(route, ({ index }) => (index === 0 ? first : SUBMIT));
    expect((await run()).stop).toBe('finished');
    expect(notices).toEqual([expect.stringContaining('retry 1 of 5')]);
  });

  it('a dead server: an error, never silence', async () => {
    const { run, server } = await play(route, [], { retries: 0 });
    await server.close();
    expect(await failureOf(run())).toMatchObject({
      name: 'Error',
      message: expect.stringContaining('ECONNREFUSED'),
    });
  });

  it('a reply slower than the limit: an error, and the place is given back', async () => {
    const { run, gate } = await play(route, [{ ...SUBMIT, delayMs: 60_000 }], {
      requestTimeoutSeconds: 0.05,
    });
    await expect(run()).rejects.toThrow('no reply within 0.05 s');
    expect(gate.at(-1)).toBe('release');
  });

  it('a stopped run: ends the request under way', async () => {
    const reason = new Error('Ctrl-C');
    const played = await play(route, () => {
      played.stopper.abort(reason);
      return { ...SUBMIT, delayMs: 600_000 };
    });
    await expect(played.run()).rejects.toBe(reason);
    expect(played.notices).toEqual([]);
  });
});

describe('other faults', () => {
  const route = { spec: 'compatible:m' };

  it('ends a wait when the run is stopped', async () => {
    const played = await play(route, [{ status: 429, headers: { 'retry-after': '500' } }]);
    played.context.notify = () => played.stopper.abort();
    await expect(played.run()).rejects.toThrow('aborted');
  });

  it('does not wait for hours', async () => {
    const { run } = await play(route, [{ status: 429, headers: { 'retry-after': '7200' } }]);
    await expect(run()).rejects.toThrow('asks for a wait of 7200 s');
  });

  it('sends nothing when the gate is shut', async () => {
    const { run, context, requests } = await play(route, [SUBMIT]);
    context.gate.enter = () => Promise.reject(new StopRunError('cost limit'));
    await expect(run()).rejects.toBeInstanceOf(StopRunError);
    expect(requests).toEqual([]);
  });

  it('does not retry a request that is wrong', async () => {
    const { run, requests } = await play(route, [
      fault('chat', 400, 'invalid_request_error', 'No such field.'),
    ]);
    await expect(run()).rejects.toThrow('HTTP 400: No such field.');
    expect(requests).toHaveLength(1);
  });

  it('reads an error that a gateway sent with status 200', async () => {
    const { run } = await play(route, [fault('chat', 200, 'insufficient_quota', 'Pay.')]);
    await expect(run()).rejects.toBeInstanceOf(StopRunError);
  });

  it("takes Anthropic's stop reason for a full context as such", async () => {
    const script = [{ calls: [echo('a')] }, { text: 'So', finishReason: 'model_context_window_exceeded' }];
    expect((await (await play({ spec: 'anthropic:claude-haiku-4-5' }, script)).run()).stop).toBe(
      'context-exceeded',
    );
  });

  it('says once that replies are cut off', async () => {
    const reminder = { text: 'Go on.', limit: 3 };
    const { run, notices } = await play(
      route,
      [{ calls: [echo('a')] }, { text: 'So', finishReason: 'length' }],
      {},
      { reminder },
    );
    await run();
    expect(notices).toEqual([expect.stringContaining('cut off')]);
  });

  it('takes the leanest reply that stand-ins send, and does not price what was not counted', async () => {
    const body = {
      choices: [{ message: { tool_calls: [{ function: { name: 'submit', arguments: '{}' } }] } }],
    };
    const prices = { 'openai:m': { input: 1, output: 1 } };
    const { run, eventsOf, notices } = await play({ spec: 'openai:m' }, [{ status: 200, body }], { prices });
    expect((await run()).stop).toBe('finished');
    expect(eventsOf('assistant')[0]?.usage?.cost_usd).toBeNull();
    expect(notices).toEqual([expect.stringContaining('counts no tokens')]);
  });

  it.each([
    [
      400,
      "'max_tokens' is too large: 2000. This model's maximum context length is 4096 tokens",
      'context-exceeded',
    ],
    [
      400,
      'The decoder prompt (length 9000) is longer than the maximum model length of 8192.',
      'context-exceeded',
    ],
    [400, 'input length and `max_tokens` exceed context limit: 199000 + 8192 > 200000', 'context-exceeded'],
    [500, 'Context size has been exceeded.', 'context-exceeded'],
    [400, 'prompt too long; exceeded max context length by 17 tokens', 'context-exceeded'],
    [
      400,
      'Input length 131393 exceeds the maximum allowed input length of 131040 tokens.',
      'context-exceeded',
    ],
    [429, 'Too many tokens per minute. Reduce the length of the messages.', 'rate-limit'],
    [429, 'You exceeded your current quota: GenerateRequestsPerMinutePerProject', 'rate-limit'],
    [529, 'Overloaded', 'rate-limit'],
    [400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set', 'fatal'],
    [400, 'gemma:2b does not support tools', 'fatal'],
    [503, 'Loading model', 'loading'],
    [503, 'Service Unavailable', 'unavailable'],
    [
      500,
      'Failed to parse input at pos 0: <tool_call>{"text": "model not found, quota exceeded"',
      'transient',
    ],
  ])('%i %s is %s', (status, body, kind) => expect(faultKind(status, body)).toBe(kind));

  it.each([
    ['{"error":{"message":"a"}}', 'a'],
    ['{"error":"a"}', 'a'],
    ['{"object":"error","message":"a"}', 'a'],
    ['{"detail":"a"}', 'a'],
    ['a\n b', 'a b'],
    ['', '(no message)'],
  ])('finds the message of %j', (body, message) => expect(serverMessage(body)).toBe(message));

  it.each([
    [{ 'retry-after': '2' }, 2000],
    [{ 'retry-after': '2', 'retry-after-ms': '1500' }, 1500],
    [{ 'retry-after': 'Thu, 01 Jan 2026 00:00:30 GMT' }, 30_000],
    [{ 'retry-after': 'Wed, 31 Dec 2025 00:00:00 GMT' }, 0],
    [{ 'retry-after': '-1' }, undefined],
    [{ 'retry-after': 'soon' }, undefined],
    [{}, undefined],
  ])('reads %j as %s ms', (headers, ms) => expect(retryAfterMs(headers, Date.UTC(2026, 0, 1))).toBe(ms));

  it('backs off up to a minute, and gives up early on a server that is not there', () => {
    const limit = new ModelFault('rate-limit', '');
    expect(retryWaitMs(limit, 3, 50)).toSatisfy((ms: number) => ms >= 3000 && ms <= 4000);
    expect(retryWaitMs(limit, 50, 50)).toSatisfy((ms: number) => ms >= 45_000 && ms <= 60_000);
    expect(retryWaitMs(new ModelFault('unreachable', ''), 3, 50)).toBeUndefined();
  });
});
