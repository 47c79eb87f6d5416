import type { ServerResponse } from 'node:http';
import { errorMessage, StopRunError } from '../../errors/index.js';
import type { ModelSpec } from '../agent-spec.js';
import type { Environment } from '../environment.js';
import type { EpisodeContext } from '../episode.js';
import { DEFAULT_LIMITS } from '../model-settings.js';
import { resolveEndpoint } from '../models/endpoint.js';
import { type IdleTurn, whyNeverActed } from '../models/never-acted.js';
import { objectsIn } from '../models/wire-body.js';
import { priceOf } from '../prices.js';
import type { JsonObject } from '../toolbox.js';
import { createAgentReply, sendError, sendJson } from './agent-reply.js';
import type { AgentTrace } from './agent-trace.js';
import { chooseModel, type GatewayTarget } from './choose-model.js';
import { confineRequest } from './confine-request.js';
import { createUpstream, Rejection, type RoutedRequest, type Upstream } from './upstream.js';

/** A failure leaves the trial unscored, and is thrown as it is: it may be one that stops the run. */
export type GatewayEnding = { stop: 'out-of-turns' | 'refused' | 'context-exceeded' } | { failure: unknown };

export interface GatewayService {
  /** Takes one request at a time, and never throws. */
  serve(request: RoutedRequest, response: ServerResponse): Promise<void>;
  /** Puts a remark into the trace, once. */
  note(text: string): void;
  turns(): number;
  ended: Promise<GatewayEnding>;
  /** How the episode stands if the agent asks no more. */
  outcome(): GatewayEnding | undefined;
}

const OVER = 'The trial is over. Make no more requests.';
/** An agent cannot fill the trace by asking for ever new things. */
const MAX_NOTES = 50;

/** The rules of one trial's requests: which model, how many turns, and what ends the episode. */
export function createGatewayService(
  target: GatewayTarget & { maxTurns: number; context: EpisodeContext },
  environment: Environment,
  trace: AgentTrace,
): GatewayService {
  const { settings, context } = target;
  const upstreams = new Map<string, Upstream>();
  const notes = new Set<string>();
  const ownReplies = new Set<unknown>();
  const idleTurns: IdleTurn[] = [];
  const offered = new Set<string>();
  let turns = 0;
  let acted = false;
  /** What came of the requests since the last reply. The agent may yet recover, as by compacting its history. */
  let setbacks: GatewayEnding[] = [];
  let denial: string | undefined;
  let ending: GatewayEnding | undefined;
  let announce: (ending: GatewayEnding) => void;
  const ended = new Promise<GatewayEnding>((resolve) => {
    announce = resolve;
  });

  function note(text: string): void {
    if (notes.has(text) || notes.size >= MAX_NOTES) return;
    notes.add(text);
    context.record({ type: 'note', text });
  }

  function end(how: GatewayEnding, response: ServerResponse): void {
    ending ??= unlessNeverActed(how);
    announce(ending ?? how);
    sendError(response, 400, OVER);
  }

  function setBack(how: GatewayEnding, response: ServerResponse, message: string, code?: string): void {
    setbacks.push(how);
    if (setbacks.length > (settings.retries ?? DEFAULT_LIMITS.retries)) end(how, response);
    else sendError(response, 400, message, code);
  }

  function unlessNeverActed(how: GatewayEnding | undefined): GatewayEnding | undefined {
    const stop = how && 'stop' in how ? how.stop : undefined;
    if (acted || stop === 'refused' || (how && !stop)) return how;
    const tools = [...offered].map((name) => ({ name }));
    const obstacle =
      (stop === 'context-exceeded' && 'its context was full before any tool call') ||
      (idleTurns.length > 0 && whyNeverActed(idleTurns, tools)) ||
      (turns === 0 && denial);
    return obstacle ? { failure: new Error(`${target.name} never got to act: ${obstacle}.`) } : how;
  }

  function upstreamOf(spec: ModelSpec): Upstream {
    const name = `${spec.provider}:${spec.model}`;
    if (context.gate.limitsCost && !priceOf(spec, settings)) {
      throw new StopRunError(
        `--max-cost needs a price for ${name}, which ${spec.text} asked. Give one with --prices.`,
      );
    }
    const upstream =
      upstreams.get(name) ??
      createUpstream(spec, resolveEndpoint(spec, settings, environment), settings, context);
    upstreams.set(name, upstream);
    return upstream;
  }

  async function takeTurn(
    upstream: Upstream,
    request: RoutedRequest,
    response: ServerResponse,
  ): Promise<void> {
    const reply = createAgentReply(request.route.api, response, environment.keys);
    const answer = await upstream.ask(request, reply);
    if ('stop' in answer) {
      const { stop, cause } = answer;
      return stop === 'refused'
        ? end({ stop }, response)
        : setBack({ stop }, response, cause, 'context_length_exceeded');
    }

    turns += 1;
    setbacks = [];
    ownReplies.add(objectsIn(answer.body)[0]?.id);
    const idle = trace.recordReply(answer);
    const tools = toolNames(request.body);
    for (const name of tools) offered.add(name);
    // A request with no tools, such as one for a title, says nothing of whether the model can act.
    if (idle && tools.length > 0) idleTurns.push(idle);
    acted ||= !idle;
    if (answer.refused) return end({ stop: 'refused' }, response);
    if (answer.filledContext) setbacks.push({ stop: 'context-exceeded' });
    reply.release(answer.body);
  }

  async function answer(request: RoutedRequest, response: ServerResponse): Promise<void> {
    const deny = (cause: string): void => {
      denial = `the gateway refused a request: ${cause}`;
      note(denial);
      sendError(response, 403, `The gateway refused this request: ${cause}.`);
    };
    const { route } = request;
    const spec = chooseModel(target, route.api, request.body.model);
    if (typeof spec === 'string') return deny(spec);
    const { body, removed } = confineRequest(route.api, request.body);
    if (body.previous_response_id && !ownReplies.has(body.previous_response_id)) {
      return deny('previous_response_id names no reply of this trial');
    }
    for (const what of removed) note(`the gateway took out ${what}`);
    if (route.counts) {
      return upstreamOf(spec)
        .countTokens({ ...request, body })
        .then(
          (text) => sendJson(response, text),
          (error: unknown) => sendError(response, 400, errorMessage(error)),
        );
    }
    if (turns >= target.maxTurns) return end({ stop: 'out-of-turns' }, response);
    return takeTurn(upstreamOf(spec), { ...request, body }, response);
  }

  return {
    async serve(request, response) {
      try {
        if (!request.route.counts) trace.recordResults(request.body);
        if (ending || context.signal.aborted || response.destroyed) return sendError(response, 400, OVER);
        await answer(request, response);
      } catch (failure) {
        // The trial was stopped from outside, which is no fault of this request.
        if (context.signal.aborted) {
          note('a request was cancelled, and what it may have cost is not counted');
          return sendError(response, 400, OVER);
        }
        if (!(failure instanceof Rejection)) return end({ failure }, response);
        context.record({ type: 'note', text: failure.message });
        setBack({ failure }, response, failure.message);
      }
    },
    note,
    turns: () => turns,
    ended,
    outcome: () => ending ?? unlessNeverActed(setbacks.at(-1)),
  };
}

function toolNames({ tools }: JsonObject): string[] {
  return objectsIn(tools)
    .map((tool) => objectsIn(tool.function)[0]?.name ?? tool.name ?? tool.type)
    .filter((name) => typeof name === 'string');
}
