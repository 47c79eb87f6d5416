import type { ServerResponse } from 'node:http';
import { objectsIn, parseBody } from '../models/wire-body.js';
import type { JsonObject } from '../toolbox.js';
import type { Api } from './routes.js';

export interface StreamEvent {
  event?: string;
  data: string;
}

/** Agents give up on a stream that is silent for long, as one is while a long call is held. */
const KEEP_ALIVE_MS = 10_000;
const KEEP_ALIVE: Record<Api, string> = {
  messages: 'event: ping\ndata: {"type":"ping"}\n\n',
  responses: 'event: keepalive\ndata: {"type":"keepalive"}\n\n',
  chat: ': keepalive\n\n',
};

/** An error that the clients of both makers can read, and do not send again. */
export function sendError(response: ServerResponse, status: number, message: string, code?: string): void {
  if (response.headersSent) {
    response.destroy();
    return;
  }
  response.writeHead(status, { 'content-type': 'application/json', 'x-should-retry': 'false' });
  response.end(JSON.stringify({ type: 'error', error: { type: 'invalid_request_error', code, message } }));
}

export function sendJson(response: ServerResponse, text: string): void {
  response.writeHead(200, { 'content-type': 'application/json' }).end(text);
}

export interface AgentStream {
  push(event: StreamEvent): void;
  /** Sends what was held, and ends the reply. */
  release(): void;
}

/**
 * Passes text and reasoning on as they come. The opening events wait for the first of those, so that a
 * request that fails early can be tried again unseen. All from the first tool call on waits for `release`:
 * an agent runs a call as soon as it has it, and only the end of a reply says whether it was refused.
 */
export function createAgentStream(api: Api, response: ServerResponse): AgentStream {
  let held: string[] = [];
  let holding = false;

  function flush(): void {
    if (!response.headersSent && !response.destroyed) {
      response.writeHead(200, { 'content-type': 'text/event-stream', 'cache-control': 'no-cache' });
      const timer = setInterval(
        () => response.writableEnded || response.write(KEEP_ALIVE[api]),
        KEEP_ALIVE_MS,
      );
      response.once('close', () => clearInterval(timer));
    }
    response.write(held.join(''));
    held = [];
  }

  return {
    push({ event, data }) {
      const lines = data.split('\n').map((line) => `data: ${line}\n`);
      held.push(`${event ? `event: ${event}\n` : ''}${lines.join('')}\n`);
      const [parsed] = objectsIn(parseBody(data));
      const kind = parsed ? KIND_OF[api](parsed) : 'held';
      holding ||= kind === 'held';
      if (!holding && kind === 'prose') flush();
    },
    release() {
      flush();
      response.end();
    },
  };
}

/** `held` is whatever is not known to be prose or the frame around it, and so may be a call, an error or the end. */
type EventKind = 'prose' | 'frame' | 'held';

const PROSE_ITEMS: unknown[] = ['text', 'thinking', 'redacted_thinking', 'message', 'reasoning'];
const MESSAGES_FRAME: unknown[] = ['message_start', 'content_block_stop', 'ping'];
const RESPONSES_FRAME: unknown[] = [
  'response.created',
  'response.queued',
  'response.in_progress',
  'keepalive',
];
const RESPONSES_PROSE = /^response\.(output_text|content_part|reasoning\w*)\./;

function itemKind(item: unknown): EventKind {
  return PROSE_ITEMS.includes(objectsIn(item)[0]?.type) ? 'frame' : 'held';
}

const KIND_OF: Record<Api, (event: JsonObject) => EventKind> = {
  messages({ type, content_block }) {
    if (type === 'content_block_start') return itemKind(content_block);
    if (type === 'content_block_delta') return 'prose';
    return MESSAGES_FRAME.includes(type) ? 'frame' : 'held';
  },
  responses({ type, item }) {
    if (item) return itemKind(item);
    if (typeof type === 'string' && RESPONSES_PROSE.test(type))
      return type.endsWith('.delta') ? 'prose' : 'frame';
    return RESPONSES_FRAME.includes(type) ? 'frame' : 'held';
  },
  chat({ choices, error }) {
    const [choice = {}] = objectsIn(choices);
    const [delta = {}] = objectsIn(choice.delta);
    const calls = objectsIn(delta.tool_calls).length > 0 || delta.function_call;
    if (error || calls || choice.finish_reason) return 'held';
    return delta.content || delta.reasoning_content || delta.reasoning ? 'prose' : 'frame';
  },
};
