import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventStream, wireEvents } from './wire-events.js';
import { type ScriptedTurn, type Wire, wireReply } from './wire-replies.js';
import { type Conversation, type Json, readConversation } from './wire-requests.js';

export interface ModelRequest extends Conversation {
  /** Counts all requests to this server, from 0. */
  index: number;
  wire: Wire;
  path: string;
  headers: IncomingHttpHeaders;
  body: Json;
}

export interface ScriptedReply extends ScriptedTurn {
  /** With a status, `body` is sent instead of a turn. */
  status?: number;
  body?: unknown;
  headers?: Record<string, string>;
  delayMs?: number;
  /** Closes the connection with no reply. */
  drop?: boolean;
  /** Answers with plain JSON, although the request asks for a stream. */
  plain?: boolean;
}

/** A list gives each trial its turns in order, and then repeats the last; so parallel trials do not disturb each other. */
export type ModelScript =
  ScriptedReply[] | ((request: ModelRequest) => ScriptedReply | Promise<ScriptedReply>);

export interface ModelServer {
  /** For `--api-base`, with any provider. */
  url: string;
  requests: ModelRequest[];
  close(): Promise<void>;
}

/**
 * A scripted model on a local port. It speaks OpenAI's chat, responses and completions and Anthropic's messages,
 * and streams when it is asked to.
 *
 *     await startModelServer([{ calls: [{ name: 'terminal', arguments: { command: 'ls' } }] }, { text: 'Done.' }]);
 */
export async function startModelServer(script: ModelScript): Promise<ModelServer> {
  const requests: ModelRequest[] = [];
  const server = createServer(async (incoming, outgoing) => {
    const send = (status: number, body: unknown, headers = {}) => {
      outgoing.writeHead(status, { 'content-type': 'application/json', ...headers });
      outgoing.end(typeof body === 'string' ? body : JSON.stringify(body));
    };
    try {
      const path = incoming.url ?? '';
      const wire = path.match(/^\/v1\/(chat(?=\/completions)|responses|messages|completions)/)?.[1] as Wire;
      if (!wire) return send(404, { error: { message: `No route ${path}` } });
      const body = await json(incoming);
      const { headers } = incoming;
      const request = { index: requests.length, wire, path, headers, body, ...readConversation(wire, body) };
      requests.push(request);
      const reply = Array.isArray(script)
        ? (script[request.turn] ?? script.at(-1) ?? {})
        : await script(request);
      if (reply.delayMs) await sleep(reply.delayMs, undefined, { ref: false });
      if (reply.drop) incoming.socket.destroy();
      else if (reply.status)
        send(reply.status, reply.body ?? { error: { message: 'Scripted fault' } }, reply.headers);
      else if (reply.plain || !request.body.stream) send(200, wireReply(wire, reply, request.index));
      else {
        const events = wireEvents(wire, wireReply(wire, reply, request.index));
        send(200, eventStream(events), { 'content-type': 'text/event-stream' });
      }
    } catch (error) {
      send(400, { error: { message: `The script failed: ${error}` } });
    }
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    requests,
    async close() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
