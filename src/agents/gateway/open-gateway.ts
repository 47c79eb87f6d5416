import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import pLimit from 'p-limit';
import { InputError } from '../../errors/index.js';
import { readEnvironment } from '../environment.js';
import type { EpisodeContext } from '../episode.js';
import { resolveEndpoint } from '../models/endpoint.js';
import { createRedactor } from '../redact.js';
import { sendError } from './agent-reply.js';
import { createAgentTrace } from './agent-trace.js';
import { type GatewayTarget, whyOnline } from './choose-model.js';
import { createGatewayService, type GatewayEnding } from './gateway-service.js';
import { readRequest } from './read-request.js';
import { routeOf } from './routes.js';

export type { GatewayEnding, GatewayTarget };

const MAX_CONNECTIONS = 64;
/** The provider charges for a request whose agent is gone, so it gets this long to end and be counted. */
const CLOSING_MS = 10_000;

export interface GatewayOptions extends GatewayTarget {
  /** The path of the unix socket to listen on. */
  socket: string;
  maxTurns: number;
  context: EpisodeContext;
}

export interface Gateway {
  /** Resolves when the agent may ask no more, and should be stopped. */
  ended: Promise<GatewayEnding>;
  /** The model's replies so far. */
  turns(): number;
  /** For the harness's own tools, so that a call of theirs is in the trace once. */
  toolContext: EpisodeContext;
  /** Takes no more requests. Also gives an ending if the last request failed, or the model never got to act. */
  close(): Promise<GatewayEnding | undefined>;
}

/** Throws if no request for the named model could succeed, as with no key. */
export async function checkGateway({ name, provider, model, settings }: GatewayTarget): Promise<void> {
  if (!provider || !model) return;
  const online = whyOnline(model);
  if (online) throw new InputError(`${name}: ${online}. Name another model.`);
  resolveEndpoint({ type: 'model', text: name, provider, model }, settings, await readEnvironment());
}

/** A sandboxed agent's only way out: an HTTP server for one trial, which holds the key and asks the model for it. */
export async function openGateway(options: GatewayOptions): Promise<Gateway> {
  await checkGateway(options);
  const environment = await readEnvironment();
  const closing = new AbortController();
  const context = { ...options.context, signal: AbortSignal.any([options.context.signal, closing.signal]) };
  const trace = createAgentTrace(context, createRedactor(environment.keys));
  const service = createGatewayService({ ...options, context }, environment, trace);
  // As in the harness's own loop, a trial has one request under way, so the limits on cost and turns hold exactly.
  const inTurn = pLimit(1);

  async function handle(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const route = routeOf(incoming.method, incoming.url);
    if (!route) {
      service.note(`the gateway refused ${incoming.method} ${incoming.url?.split('?')[0]?.slice(0, 100)}`);
      return sendError(response, 404, "The gateway serves only the model's own endpoints.");
    }
    const request = await readRequest(incoming);
    if (typeof request === 'string')
      return sendError(response, 400, `The gateway refused this request: ${request}.`);
    await service.serve({ ...request, route }, response);
  }

  // A request is read when its turn comes, so its wait has no limit here, and waiting ones take no memory.
  const server = createServer({ requestTimeout: 0 }, (incoming, response) => {
    inTurn(handle, incoming, response).catch(() => response.destroy());
  });
  server.maxConnections = MAX_CONNECTIONS;
  await once(server.listen(options.socket), 'listening');

  return {
    ended: service.ended,
    turns: service.turns,
    toolContext: { ...options.context, record: trace.recordFromTools },
    async close() {
      const timer = setTimeout(() => closing.abort(), CLOSING_MS);
      server.close();
      server.closeAllConnections();
      await inTurn(() => {});
      clearTimeout(timer);
      return service.outcome();
    },
  };
}
