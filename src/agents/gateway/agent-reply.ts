import type { ServerResponse } from 'node:http';
import type { ServerEvent } from '../models/streams/event-reader.js';
import { objectsIn, parseBody } from '../models/wire-body.js';
import type { Redactor } from '../redact.js';
import type { Api } from './routes.js';
import { KIND_OF, pieceOf } from './stream-events.js';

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

export interface AgentReply {
  /** Begins a try, and gives what takes its events. */
  listen(redact: Redactor): (event: ServerEvent) => void;
  /** Whether the agent has seen a part of the reply. */
  begun(): boolean;
  /** Sends what was held, or `body` if the reply was no stream. */
  release(body: unknown): void;
}

/**
 * Passes text and reasoning on as they come. The opening events wait for the first of those, so that a
 * request that fails early can be tried again unseen. All from the first tool call on waits for `release`:
 * an agent runs a call as soon as it has it, and only the end of a reply says whether it was refused.
 * A key that comes whole is struck out. Text that may be the first pieces of one of `keys` waits too.
 */
export function createAgentReply(api: Api, response: ServerResponse, keys: string[]): AgentReply {
  let held: string[] = [];
  let holdsKey = false;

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
    listen(redact) {
      const secrets = keys.filter((key) => redact.content(key) !== key);
      let holding = false;
      let keyStart = '';
      held = [];
      holdsKey = false;
      return ({ event, data }) => {
        const safe = redact.content(data);
        const lines = safe.split('\n').map((line) => `data: ${line}\n`);
        held.push(`${event ? `event: ${event}\n` : ''}${lines.join('')}\n`);
        const [parsed] = objectsIn(parseBody(safe));
        const kind = parsed ? KIND_OF[api](parsed) : 'held';
        const text = keyStart + pieceOf(parsed ?? {});
        holdsKey ||= secrets.some((key) => text.includes(key));
        keyStart = endThatBegins(text, secrets);
        holding ||= kind === 'held' || holdsKey;
        if (!holding && !keyStart && kind === 'prose') flush();
      };
    },
    begun: () => response.headersSent,
    release(body) {
      if (holdsKey)
        throw new Error(
          "The model's server put a key into its reply, which was withheld. Check that server.",
        );
      if (held.length === 0 && !response.headersSent) return sendJson(response, JSON.stringify(body));
      flush();
      response.end();
    },
  };
}

/** The longest end of `text` with which one of the keys begins. */
function endThatBegins(text: string, keys: string[]): string {
  const longest = Math.max(0, ...keys.map(({ length }) => length));
  for (let start = Math.max(0, text.length - longest); start < text.length; start++) {
    const end = text.slice(start);
    if (keys.some((key) => key.startsWith(end))) return end;
  }
  return '';
}
