import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { StopRunError } from '../../errors/index.js';
import { echo, play, ROUTES, SUBMIT } from '../testing/play.js';
import { playRaw } from '../testing/raw-server.js';
import { eventStream, wireEvents } from '../testing/wire-events.js';
import { type ScriptedTurn, type Wire, wireReply } from '../testing/wire-replies.js';
import { ModelFault } from './model-fault.js';
import { loadingWaitMs, retryWaitMs } from './retry-wait.js';
import { CHAT_STREAM } from './streams/chat-stream.js';
import { openEventReader } from './streams/event-reader.js';
import { MESSAGES_STREAM } from './streams/messages-stream.js';

const eventsOfTurn = (wire: Wire, turn: ScriptedTurn) => wireEvents(wire, wireReply(wire, turn, 0));
const LONG = { reasoning: 'think '.repeat(500), text: 'word '.repeat(600), calls: [echo('a')] };

describe.each(ROUTES)('a stream from $name', (route) => {
  const { wire, spec } = route;
  const submitting = eventStream(eventsOfTurn(wire, SUBMIT));

  it('is asked for, and gives what a server that ignores the wish gives', async () => {
    const seen = [];
    for (const plain of [false, true]) {
      const turn = { reasoning: 'Hmm é.', text: 'So 😀.', calls: [echo('a'), echo('b')], plain };
      const { run, requests, eventsOf } = await play(route, [turn, { ...SUBMIT, plain }]);
      await run();
      expect(requests[0]?.body.stream).toBe(true);
      seen.push([eventsOf('assistant'), requests[1]?.body]);
    }
    expect(seen[0]).toEqual(seen[1]);
  });

  it.each(['drops', 'ends', 'stalls'])(
    'that %s early runs no call, and is retried and charged',
    async (how) => {
      const half = eventStream(eventsOfTurn(wire, LONG).slice(0, wire === 'responses' ? -1 : -3));
      const { run, echoed, gate, eventsOf } = await playRaw(
        spec,
        (response, { index }) => {
          if (index > 0) response.end(submitting);
          else if (how === 'ends') response.end(half);
          else response.write(half, () => how === 'drops' && response.socket?.end());
        },
        {
          ...route.settings,
          requestTimeoutSeconds: how === 'stalls' ? 0.3 : 60,
          prices: { [spec]: { input: 0, output: 1 } },
        },
      );
      expect(await run()).toMatchObject({ stop: 'finished', turns: 1 });
      expect(echoed).toEqual([]);
      const lost = eventsOf('note')[0]?.usage;
      expect(lost?.output_tokens).toBeGreaterThanOrEqual(1000);
      expect(gate.filter((step) => typeof step === 'number')).toEqual([lost?.output_tokens / 1e6, 10 / 1e6]);
    },
  );

  it('is not asked for with stream=false', async () => {
    const { run, requests } = await play(route, [SUBMIT], { providerOptions: { stream: false } });
    await run();
    expect(Object.keys(requests[0]?.body).filter((name) => name.startsWith('stream'))).toEqual([]);
  });
});

it('lets a reply that keeps coming outlast the limit', async () => {
  const { run, requests } = await playRaw(
    'compatible:m',
    async (response) => {
      for (let beat = 0; beat < 12; beat++) await sleep(response.write(': thinking\n\n') && 100);
      response.end(eventStream(eventsOfTurn('chat', SUBMIT)));
    },
    { requestTimeoutSeconds: 1 },
  );
  expect([(await run()).stop, requests.length]).toEqual(['finished', 1]);
});

it.each([
  [400, 'Your organization must be verified to stream this model.'],
  [400, 'Unrecognized request argument supplied: stream_options'],
  [500, 'Cannot use tools with stream'],
  [400, "This model doesn't support tool use in streaming mode."],
])('stops asking for a stream after %i %s', async (status, message) => {
  const { run, requests } = await play({ spec: 'compatible:m' }, ({ body, turn }) => {
    if (body.stream) return { status, body: { error: { message } } };
    return turn ? SUBMIT : { calls: [echo('a')] };
  });
  expect((await run()).stop).toBe('finished');
  expect(requests.map(({ body }) => body.stream)).toEqual([true, undefined, undefined]);
});

it.each([
  ['compatible:m', 'data: {"error":{"message":"Broken."}}\n\n'],
  ['compatible:m', 'error: {"code":500,"message":"Broken."}\n\n'],
  ['anthropic:m', eventStream([{ type: 'error', error: { type: 'overloaded_error', message: 'Broken.' } }])],
  ['openai:m', eventStream([{ type: 'error', code: 'server_error', message: 'Broken.' }])],
  [
    'openai:m',
    eventStream([{ type: 'response.failed', response: { status: 'failed', error: { message: 'Broken.' } } }]),
  ],
  [
    'openai:m',
    '{"id":"r","status":"failed","output":[],"error":{"code":"server_error","message":"Broken."}}',
  ],
])('%s gives the words of an error inside a 200: %j', async (spec, body) => {
  const { run, eventsOf } = await playRaw(spec, (response) => response.end(body), {
    retries: 0,
    openaiApi: 'responses',
  });
  await expect(run()).rejects.toThrow(/an error inside HTTP 200: Broken\.$/);
  expect(eventsOf('note')).toEqual([]);
});

it.each([
  ['openai:gpt-5.4', 'Try --openai-api responses.'],
  ['compatible:gpt-5.4', 'Try --agent openai:gpt-5.4 with --openai-api responses.'],
])('%s says how to go on when chat completions refuse tools', async (spec, advice) => {
  const message =
    'Function tools with reasoning_effort are not supported for gpt-5.4 in /v1/chat/completions. Please use /v1/responses instead.';
  const failure = await (await play({ spec }, [{ status: 400, body: { error: { message } } }]))
    .run()
    .catch((error) => error);
  expect(failure).toBeInstanceOf(StopRunError);
  expect(failure.message).toContain(advice);
});

describe('a model that is loading', () => {
  it('is waited for without using up the retries', async () => {
    const loading = { status: 503, body: { error: { code: 503, message: 'Loading model' } } };
    const { run, notices } = await play(
      { spec: 'compatible:m' },
      ({ index }) => (index < 3 ? loading : SUBMIT),
      { retries: 1 },
    );
    expect((await run()).stop).toBe('finished');
    expect(notices).toEqual([expect.stringContaining('waiting for the server to load')]);
  });

  it('is given 15 minutes, and a bare 503 over a minute', () => {
    expect([loadingWaitMs(899_000), loadingWaitMs(900_000)]).toEqual([5000, undefined]);
    const waits = [1, 2, 3, 4, 5].map((retry) =>
      retryWaitMs(new ModelFault('unavailable', ''), retry, 5, retry - 1),
    );
    expect(waits.reduce((sum, ms) => sum + ms)).toBeGreaterThan(60_000);
  });
});

describe('putting a reply together', () => {
  const messageOf = (...deltas: object[]) =>
    CHAT_STREAM.assemble(deltas.map((delta) => ({ choices: [{ delta }] }))).body.choices[0].message;

  it('does not depend on where the bytes are cut, or on the line endings', async () => {
    const text = fc.string({ unit: 'grapheme', minLength: 1 });
    await fc.assert(
      fc.asyncProperty(
        text,
        text,
        fc.integer({ min: 1, max: 40 }),
        fc.boolean(),
        async (said, thought, size, crlf) => {
          for (const [wire, stream] of [
            ['chat', CHAT_STREAM],
            ['messages', MESSAGES_STREAM],
          ] as const) {
            const whole = wireReply(
              wire,
              { text: said, reasoning: thought, calls: [echo(said), echo(thought)] },
              0,
            );
            const bytes = Buffer.from(
              eventStream(wireEvents(wire, whole))
                .replaceAll('\n', crlf ? '\r\n' : '\n')
                .trimEnd(),
            );
            const reader = await openEventReader('text/event-stream');
            for (let at = 0; at < bytes.length; at += size) reader.feed(bytes.subarray(at, at + size));
            reader.end();
            expect(stream.assemble(reader.events)).toEqual({ body: whole, complete: true });
          }
        },
      ),
      { numRuns: 30 },
    );
  });

  it.each([{ index: 0 }, {}])('keeps apart the calls that all come with %j', (place) => {
    const call = (id: string) => ({ id, type: 'function', function: { name: 'echo', arguments: '{}' } });
    const deltas = ['a', 'b'].map((id) => ({ tool_calls: [{ ...place, ...call(id) }] }));
    expect(messageOf(...deltas).tool_calls).toEqual([call('a'), call('b')]);
  });

  it("joins Mistral's thinking, and the text that follows it", () => {
    const thinking = (text: string) => ({ type: 'thinking', thinking: [{ type: 'text', text }] });
    const pieces = ['', [thinking('H')], [thinking('mm')], 'S', 'o'].map((content) => ({ content }));
    expect(messageOf(...pieces).content).toEqual([thinking('Hmm'), { type: 'text', text: 'So' }]);
  });
});
