import { createParser } from 'eventsource-parser';
import type { ModelSpec } from '../agent-spec.js';
import type { EpisodeContext } from '../episode.js';
import type { ModelSettings } from '../model-settings.js';
import { type Answer, createAsk, type Unanswered } from '../models/ask.js';
import type { Endpoint } from '../models/endpoint.js';
import type { Generation } from '../models/model.js';
import { faultInReply, ModelFault } from '../models/model-fault.js';
import { post } from '../models/post.js';
import { objectsIn, parseBody } from '../models/wire-body.js';
import type { JsonObject } from '../toolbox.js';
import type { StreamEvent } from './agent-reply.js';
import { assembleReply } from './assemble-reply.js';
import { readReply } from './read-reply.js';
import type { AgentRequest } from './read-request.js';
import type { Route } from './routes.js';

export interface Exchange extends AgentRequest {
  route: Route;
  /** Called before each try. Gives what takes that try's events. */
  listen(): (event: StreamEvent) => void;
  /** Whether the agent has seen a part of the reply, which a second try could not take back. */
  begun(): boolean;
}

/** The request failed, but another might not. The agent is told, and decides what to do. */
export class Rejection extends Error {}

export interface Upstream {
  /** Throws a Rejection, or an error that ends the trial. */
  ask(exchange: Exchange): Promise<Answer | Unanswered>;
  countTokens(route: Route, request: AgentRequest): Promise<string>;
}

/** One model, asked under the same gate, retries and prices as in the harness's own loop. One request at a time. */
export function createUpstream(
  spec: ModelSpec,
  endpoint: Endpoint,
  settings: ModelSettings,
  context: EpisodeContext,
): Upstream {
  let current: Exchange;
  let rejected = false;

  function send(route: Route, { body, headers }: AgentRequest, signal: AbortSignal): Promise<string> {
    return post(endpoint, {
      url: endpoint.address + route.path,
      body: JSON.stringify(body),
      headers,
      signal,
    });
  }

  async function generate(exchange: Exchange, signal: AbortSignal): Promise<Generation> {
    const { route } = exchange;
    const events: JsonObject[] = [];
    const pass = exchange.listen();
    const onEvent = (event: StreamEvent): void => {
      events.push(...objectsIn(parseBody(event.data)));
      pass({ ...event, data: endpoint.redact.content(event.data) });
    };
    try {
      const text = await send(route, exchange, signal);
      createParser({ onEvent }).feed(text);
      const body = events.length > 0 ? assembleReply(route.api, events) : objectsIn(parseBody(text))[0];
      if (!body) throw new ModelFault('transient', "the reply broke off, or is not in this API's format");
      const fault = faultInReply(JSON.stringify(body), endpoint.redact.error);
      if (fault) throw fault;
      return readReply(route.api, body);
    } catch (error) {
      if (!(error instanceof ModelFault)) throw error;
      const brokeOff = exchange.begun() && ['transient', 'rate-limit'].includes(error.kind);
      rejected = brokeOff || error.kind === 'rejected';
      throw brokeOff ? new ModelFault('rejected', error.message) : error;
    }
  }

  const ask = createAsk((_, signal) => generate(current, signal), spec, endpoint, settings);
  return {
    ask(exchange) {
      current = exchange;
      rejected = false;
      const prompt = [{ role: 'system' as const, content: JSON.stringify(exchange.body) }];
      return ask({ prompt, tools: [] }, context).catch((error: Error) => {
        throw rejected ? new Rejection(error.message) : error;
      });
    },
    countTokens: (route, request) => send(route, request, context.signal),
  };
}
