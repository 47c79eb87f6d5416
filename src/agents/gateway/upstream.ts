import type { ModelSpec } from '../agent-spec.js';
import type { EpisodeContext } from '../episode.js';
import type { ModelSettings } from '../model-settings.js';
import { type Answer, createAsk, type Unanswered } from '../models/ask.js';
import type { Endpoint } from '../models/endpoint.js';
import type { PostRequest } from '../models/exchange.js';
import type { Generation } from '../models/model.js';
import { type FaultKind, ModelFault } from '../models/model-fault.js';
import { post } from '../models/post.js';
import { objectsIn, parseBody } from '../models/wire-body.js';
import type { AgentReply } from './agent-reply.js';
import { readReply } from './read-reply.js';
import type { AgentRequest } from './read-request.js';
import type { Route } from './routes.js';

export interface RoutedRequest extends AgentRequest {
  route: Route;
}

/** The request failed, but another might not. The agent is told, and decides what to do. */
export class Rejection extends Error {}

export interface Upstream {
  /** Throws a Rejection, or an error that ends the trial. */
  ask(request: RoutedRequest, reply: AgentReply): Promise<Answer | Unanswered>;
  countTokens(request: RoutedRequest): Promise<string>;
}

interface Turn {
  request: RoutedRequest;
  reply: AgentReply;
  /** Of the latest try. */
  fault?: ModelFault;
}

/** These mean the same whether or not the agent has seen a part of the reply. */
const FINAL_FAULTS: FaultKind[] = ['refused', 'context-exceeded', 'fatal'];

/** One model, asked under the same gate, retries and prices as in the harness's own loop. */
export function createUpstream(
  spec: ModelSpec,
  endpoint: Endpoint,
  settings: ModelSettings,
  context: EpisodeContext,
): Upstream {
  function send({ route, body, headers }: RoutedRequest, onEvent?: PostRequest['onEvent']): Promise<string> {
    const url = endpoint.address + route.path;
    return post(endpoint, { url, body: JSON.stringify(body), headers, signal: context.signal, onEvent });
  }

  async function generate(turn: Turn): Promise<Generation> {
    const { request, reply } = turn;
    try {
      const [body = {}] = objectsIn(parseBody(await send(request, reply.listen(endpoint.redact))));
      if (body.content ?? body.output ?? body.choices) return readReply(request.route.api, body);
      throw new ModelFault('transient', "the reply is not in this API's format");
    } catch (error) {
      if (!(error instanceof ModelFault)) throw error;
      // A second try could not take back what the agent has seen.
      const kind = reply.begun() && !FINAL_FAULTS.includes(error.kind) ? 'rejected' : error.kind;
      turn.fault = new ModelFault(kind, error.message, error.retryAfterMs);
      turn.fault.partialReply = error.partialReply;
      throw turn.fault;
    }
  }

  const ask = createAsk(generate, spec, endpoint, settings);
  return {
    ask(request, reply) {
      const turn: Turn = { request, reply };
      return ask(turn, context).catch((error: Error) => {
        throw turn.fault?.kind === 'rejected' ? new Rejection(error.message) : error;
      });
    },
    countTokens: send,
  };
}
