import { setTimeout as sleep } from 'node:timers/promises';
import { errorMessage, SetupError, StopRunError } from '../../errors/index.js';
import type { ModelSpec } from '../agent-spec.js';
import type { EpisodeContext } from '../episode.js';
import { DEFAULT_LIMITS, type ModelSettings } from '../model-settings.js';
import { priceOf } from '../prices.js';
import type { Usage } from '../trace.js';
import type { Endpoint } from './endpoint.js';
import type { Generate, Generation, ModelRequest } from './model.js';
import { type FaultKind, ModelFault, NEEDS_RESPONSES, serverMessage } from './model-fault.js';
import { refusalInReply } from './refusal.js';
import { createRemarker, remarksOn } from './remarks.js';
import { loadingWaitMs, retryWaitMs } from './retry-wait.js';
import { guessedCostUsd, usageOf, usageOfCutReply } from './usage.js';
import { parseBody } from './wire-body.js';

export interface Answer {
  content: Generation['content'];
  /** The reply as it came over the wire. */
  body: unknown;
  usage: Usage;
  /** Of the request that succeeded, without failed tries and waits. */
  ms: number;
  /** The reply broke off because the context was full. */
  filledContext: boolean;
  /** The reply reached the limit on its tokens. */
  cutOff: boolean;
  /** The model or its provider declined, whatever else the reply holds. */
  refused: boolean;
}

/** A request that got no reply, for a reason that ends the episode with a result. */
export interface Unanswered {
  stop: 'context-exceeded' | 'refused';
  /** In the server's words. */
  cause: string;
}

const REFUSED = 'the model or its provider refused';
const CONTEXT_FULL = ['model_context_window_exceeded', 'model_length'];

export type Ask<Request = ModelRequest> = (
  request: Request,
  context: EpisodeContext,
) => Promise<Answer | Unanswered>;

/** Puts the gate, retries and prices around a model's requests. */
export function createAsk<Request>(
  generate: Generate<Request>,
  spec: ModelSpec,
  endpoint: Endpoint,
  settings: ModelSettings,
): Ask<Request> {
  const retries = settings.retries ?? DEFAULT_LIMITS.retries;
  const price = priceOf(spec, settings);
  const remark = createRemarker(spec);

  async function tryOnce(request: Request, context: EpisodeContext): Promise<Answer | ModelFault> {
    const release = await context.gate.enter(spec.provider, context.signal);
    try {
      const started = performance.now();
      const generation = await generateOrFail(request, context);
      if (generation instanceof ModelFault) return generation;
      const ms = performance.now() - started;
      const usage = usageOf(generation, price);
      // Before the place is given up, so that the next request meets the cost limit with this one counted.
      const spent = usage.cost_usd ?? (price && guessedCostUsd(request, generation, price));
      if (spent) await context.gate.charge(spent);
      for (const text of remarksOn(generation, price)) remark(context, text);
      const { content, finishReason, response } = generation;
      const refusal = refusalInReply(response?.body);
      if (refusal) remark(context, `${REFUSED} (${refusal})`);
      return {
        content,
        body: response?.body,
        usage,
        ms,
        filledContext: CONTEXT_FULL.includes(finishReason.raw ?? ''),
        cutOff: finishReason.unified === 'length',
        refused: refusal !== undefined,
      };
    } finally {
      release();
    }
  }

  async function generateOrFail(request: Request, context: EpisodeContext): Promise<Generation | ModelFault> {
    try {
      return await generate(request, context.signal);
    } catch (error) {
      context.signal.throwIfAborted();
      if (error instanceof SetupError) throw new StopRunError(error.message);
      const fault = asFault(error, endpoint);
      if (!fault.partialReply) return fault;
      const usage = usageOfCutReply(request, fault.partialReply, price);
      const text = `a reply broke off after about ${usage.output_tokens} tokens, which count towards the cost`;
      context.record({ type: 'note', text, usage });
      if (usage.cost_usd) await context.gate.charge(usage.cost_usd);
      return fault;
    }
  }

  /** A model that is loading has not failed, so the wait uses up no retries. */
  async function tryWhenLoaded(request: Request, context: EpisodeContext): Promise<Answer | ModelFault> {
    for (let waitedMs = 0; ; ) {
      const outcome = await tryOnce(request, context);
      const loading = outcome instanceof ModelFault && outcome.kind === 'loading';
      const waitMs = loading && retries > 0 ? loadingWaitMs(waitedMs) : undefined;
      if (waitMs === undefined) return outcome;
      remark(context, 'waiting for the server to load the model');
      await sleep(waitMs, undefined, { signal: context.signal });
      waitedMs += waitMs;
    }
  }

  return async (request, context) => {
    let earlier: FaultKind | undefined;
    let repeats = 0;
    for (let tries = 1; ; tries++) {
      const outcome = await tryWhenLoaded(request, context);
      if (!(outcome instanceof ModelFault)) return outcome;
      if (outcome.kind === 'context-exceeded') {
        context.record({ type: 'note', text: outcome.message });
        return { stop: outcome.kind, cause: outcome.message };
      }
      if (outcome.kind === 'refused') {
        remark(context, `${REFUSED} (${outcome.message})`);
        return { stop: outcome.kind, cause: outcome.message };
      }
      const failure = `${spec.text} at ${endpoint.address}: ${outcome.message}`;
      if (outcome.kind === 'fatal') throw new StopRunError(failure + adviceOn(outcome, spec));
      repeats = outcome.kind === earlier ? repeats + 1 : 0;
      earlier = outcome.kind;
      const waitMs = retryWaitMs(outcome, tries, retries, repeats);
      if (waitMs === undefined) throw new Error(failure + givingUp(outcome, tries));
      const text = `${failure}; retry ${tries} of ${retries} in ${(waitMs / 1000).toFixed(1)} s`;
      context.record({ type: 'note', text });
      context.notify(text);
      await sleep(waitMs, undefined, { signal: context.signal });
    }
  };
}

function adviceOn({ message }: ModelFault, { provider, model }: ModelSpec): string {
  if (!NEEDS_RESPONSES.test(message)) return '';
  const agent = provider === 'openai' || provider === 'azure' ? '' : `--agent openai:${model} with `;
  return ` Try ${agent}--openai-api responses.`;
}

function givingUp({ retryAfterMs }: ModelFault, tries: number): string {
  const asked = retryAfterMs ? `; the server asks for a wait of ${Math.ceil(retryAfterMs / 1000)} s` : '';
  return asked + (tries > 1 ? `; gave up after ${tries} tries` : '');
}

/** The SDK's errors hold the whole exchange, so only a redacted message is kept of them. */
function asFault(error: unknown, { redact }: Endpoint): ModelFault {
  if (error instanceof ModelFault) return error;
  const body =
    error instanceof Error && 'responseBody' in error ? String(error.responseBody) : errorMessage(error);
  // A blocked reply may lack the message that the SDK's schema demands.
  const refusal = refusalInReply(parseBody(body));
  if (refusal) return new ModelFault('refused', refusal);
  const message = `the reply is not in this API's format: ${serverMessage(redact.error(body))}`;
  return new ModelFault('transient', message);
}
