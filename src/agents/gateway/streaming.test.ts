import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createRedactor } from '../redact.js';
import { APIS, KEYS, startGateway } from '../testing/gateway-client.js';
import { eventStream, wireEvents } from '../testing/wire-events.js';
import { type ScriptedTurn, wireReply } from '../testing/wire-replies.js';
import { createAgentReply } from './agent-reply.js';
import { readReply } from './read-reply.js';
import { KIND_OF } from './stream-events.js';

const CALL = { name: 'held_tool', arguments: { command: 'x' }, id: 'held_id' };
const TURN = { text: 'Prose.', calls: [CALL] };

/** A provider that the test answers by hand. */
async function startProvider(answer: (response: ServerResponse, index: number) => void) {
  let index = 0;
  const server = createServer((incoming, response) =>
    incoming.resume().on('end', () => answer(response, index++)),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const apiBase = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return startGateway([], { settings: { apiBase } });
}

describe.each(APIS)('$api', ({ api, path, first }) => {
  const request = { ...first, stream: true };
  const eventsOf = (turn: ScriptedTurn) => wireEvents(api, wireReply(api, turn, 0));
  const events = eventsOf(TURN);
  const ending = events.length - { messages: 2, responses: 1, chat: 3 }[api];
  const opening = events.findIndex((event) => KIND_OF[api](event) === 'prose');

  test('prose comes before the reply has ended, and in the end every event comes unchanged', async () => {
    let finish = () => {};
    const { open } = await startProvider((response) => {
      response.write(eventStream(events.slice(0, ending)));
      finish = () => response.end(eventStream(events.slice(ending)));
    });
    const reply = await open(path, request);
    let seen = '';
    reply.on('data', (chunk) => {
      seen += chunk;
    });
    await expect.poll(() => seen, { interval: 5 }).toContain('se.');
    expect(seen).not.toContain('held_');
    finish();
    await once(reply, 'end');
    expect(seen).toBe(eventStream(events));
  });

  test('a stream that breaks off before any prose is tried again unseen', async () => {
    const { send } = await startProvider((response, index) =>
      response.end(eventStream(index === 0 ? events.slice(0, opening) : events)),
    );
    expect((await send(path, request)).text).toBe(eventStream(events));
  });

  test.each([1, 2])('a later break is paid for, and is no result unless asked again: %i', async (asks) => {
    const { open, send, gateway, gate } = await startProvider((response, index) => {
      response.write(eventStream(index === 0 ? events.slice(0, ending) : events));
      setTimeout(() => response.end(), 20);
    });
    await expect(once((await open(path, request)).resume(), 'end')).rejects.toThrow();
    expect(gate[1]).toBeGreaterThan(0);
    if (asks === 2) expect((await send(path, request)).text).toBe(eventStream(events));
    expect(await gateway.close()).toEqual(asks === 2 ? undefined : { failure: expect.any(Error) });
  });

  /** What an agent has been sent of a turn, and the way to send the rest. */
  function relay(turn: ScriptedTurn) {
    const response = {
      seen: '',
      headersSent: false,
      destroyed: true,
      write: (text: string) => Object.assign(response, { seen: response.seen + text, headersSent: true }),
      end() {},
    };
    const reply = createAgentReply(api, response as unknown as ServerResponse, [KEYS.openai]);
    const hear = reply.listen(createRedactor([KEYS.openai]));
    for (const event of eventsOf(turn)) {
      hear({ event: event.type, data: typeof event === 'string' ? event : JSON.stringify(event) });
    }
    return { response, release: () => reply.release({}) };
  }

  const prose = fc.string({ unit: 'binary', maxLength: 30 });

  test('no call is sent before its release, whatever the reply', () => {
    const turns = fc.record({
      text: prose,
      reasoning: prose,
      calls: fc.array(fc.constant(CALL), { maxLength: 3 }),
    });
    fc.assert(
      fc.property(turns, (turn) => {
        const { response, release } = relay(turn);
        expect(response.seen).not.toMatch(/held_|command/);
        release();
        expect(response.seen).toBe(eventStream(eventsOf(turn)));
      }),
    );
  });

  test('no part of a key is sent, wherever the stream cuts it', () => {
    fc.assert(
      fc.property(prose, prose, fc.boolean(), (before, after, inCall) => {
        const text = before + KEYS.openai + after;
        const { response, release } = relay(
          inCall ? { calls: [{ ...CALL, arguments: { text } }] } : { text },
        );
        try {
          release();
        } catch (error) {
          expect(String(error)).toContain('withheld');
        }
        expect(response.seen).not.toMatch(/made-up|0123456789/);
      }),
    );
  });

  test('a reply or an event of any shape is read without a throw', () => {
    const names = [
      'type',
      'content',
      'output',
      'choices',
      'message',
      'delta',
      'tool_calls',
      'usage',
      'item',
      'text',
    ];
    const { shape } = fc.letrec((tie) => ({
      shape: fc.dictionary(fc.constantFrom(...names), tie('field'), { maxKeys: 4 }),
      field: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom(null, 1, 'text', 'message', 'tool_use', 'shell_call'),
        tie('shape'),
        fc.array(tie('shape'), { maxLength: 2 }),
      ),
    }));
    fc.assert(
      fc.property(shape, (body) => {
        expect(['prose', 'frame', 'held']).toContain(KIND_OF[api](body));
        for (const part of readReply(api, body).content) {
          expect(part.type === 'tool-call' ? part.input : (part as { text: unknown }).text).toBeTypeOf(
            'string',
          );
        }
      }),
    );
  });
});
