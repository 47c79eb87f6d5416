import { setTimeout as sleep } from 'node:timers/promises';
import { errorMessage, StopRunError } from '../../errors/index.js';
import type { ModelSpec } from '../agent-spec.js';
import type { EpisodeContext } from '../episode.js';
import { DEFAULT_LIMITS, type ModelSettings } from '../model-settings.js';
import { costUsd, type Price, priceOf } from '../prices.js';
import { timerMs } from '../timer-ms.js';
import type { Usage } from '../trace.js';
import type { Endpoint } from './endpoint.js';
import type { Generate, Generation, ModelRequest } from './model.js';
import { faultKind, ModelFault, serverMessage } from './model-fault.js';
import { retryWaitMs } from './retry-wait.js';

export interface Answer {
  content: Generation['content'];
  usage: Usage;
  /** Of the request that succeeded, without failed tries and waits. */
  ms: number;
  /** The reply broke off because the context was full. */
  filledContext: boolean;
}

export type Ask = (request: ModelRequest, context: EpisodeContext) => Promise<Answer | 'context-exceeded'>;

/** Puts the gate, the time limit, retries and prices around a model's requests. */
export function createAsk(
  generate: Generate,
  spec: ModelSpec,
  endpoint: Endpoint,
  settings: ModelSettings,
): Ask {
  const retries = settings.retries ?? DEFAULT_LIMITS.retries;
  const seconds = settings.requestTimeoutSeconds ?? DEFAULT_LIMITS.requestTimeoutSeconds;
  const price = priceOf(spec, settings);
  const told = new WeakMap<EpisodeContext, Set<string>>();
  const toldUser = new Set<string>();

  /** Once in each trace, and once to the user. */
  function remark(context: EpisodeContext, text: string): void {
    const traced = told.get(context) ?? new Set();
    if (!traced.has(text)) context.record({ type: 'note', text });
    if (!toldUser.has(text)) context.notify(`${spec.text}: ${text}`);
    told.set(context, traced.add(text));
    toldUser.add(text);
  }

  async function tryOnce(request: ModelRequest, context: EpisodeContext): Promise<Answer | ModelFault> {
    context.signal.throwIfAborted();
    const release = await context.gate.enter(spec.provider, context.signal);
    const cancel = new AbortController();
    const abort = (): void => cancel.abort();
    const timer = setTimeout(abort, timerMs(seconds));
    context.signal.addEventListener('abort', abort);
    try {
      context.signal.throwIfAborted();
      const started = performance.now();
      const generation = await generate(request, cancel.signal);
      const ms = performance.now() - started;
      for (const text of remarksOn(generation, price)) remark(context, text);
      const filledContext = generation.finishReason.raw === 'model_context_window_exceeded';
      return { content: generation.content, usage: usageOf(generation, price), ms, filledContext };
    } catch (error) {
      context.signal.throwIfAborted();
      if (!cancel.signal.aborted) return asFault(error, endpoint);
      return new ModelFault('rejected', `no reply within ${seconds} s; --request-timeout raises the limit`);
    } finally {
      clearTimeout(timer);
      context.signal.removeEventListener('abort', abort);
      release();
    }
  }

  return async (request, context) => {
    for (let tries = 1; ; tries++) {
      const outcome = await tryOnce(request, context);
      if (!(outcome instanceof ModelFault)) return outcome;
      if (outcome.kind === 'context-exceeded') {
        context.record({ type: 'note', text: outcome.message });
        return 'context-exceeded';
      }
      const failure = `${spec.text} at ${endpoint.address}: ${outcome.message}`;
      if (outcome.kind === 'fatal') throw new StopRunError(failure);
      const waitMs = retryWaitMs(outcome, tries, retries);
      if (waitMs === undefined) throw new Error(failure + givingUp(outcome, tries));
      const text = `${failure}; retry ${tries} of ${retries} in ${(waitMs / 1000).toFixed(1)} s`;
      context.record({ type: 'note', text });
      context.notify(text);
      await sleep(waitMs, undefined, { signal: context.signal });
    }
  };
}

function givingUp({ retryAfterMs }: ModelFault, tries: number): string {
  const asked = retryAfterMs ? `; the server asks for a wait of ${Math.ceil(retryAfterMs / 1000)} s` : '';
  return asked + (tries > 1 ? `; gave up after ${tries} tries` : '');
}

/** The SDK's errors hold the whole exchange, so only a redacted message is kept of them. */
function asFault(error: unknown, { redact }: Endpoint): ModelFault {
  if (error instanceof ModelFault) return error;
  if (!(error instanceof Error && 'responseBody' in error)) {
    return new ModelFault('rejected', serverMessage(redact.error(errorMessage(error))));
  }
  // Some gateways send their errors with status 200.
  const body = String(error.responseBody);
  const kind = /^\s*\{\s*"error"/.test(body) ? faultKind(500, body) : 'transient';
  return new ModelFault(kind, `the reply is not in this API's format: ${serverMessage(redact.error(body))}`);
}

function usageOf({ usage }: Generation, price: Price | undefined): Usage {
  const { total: input = 0, cacheRead: cachedInput = 0, cacheWrite = 0 } = usage.inputTokens;
  const output = usage.outputTokens.total ?? 0;
  const counted = usage.inputTokens.total !== undefined;
  return {
    input_tokens: input,
    cached_input_tokens: cachedInput,
    output_tokens: output,
    cost_usd: price && counted ? costUsd({ input, cachedInput, cacheWrite, output }, price) : null,
  };
}

function remarksOn({ warnings, finishReason, usage }: Generation, price: Price | undefined): string[] {
  const remarks = warnings.map((warning) =>
    warning.type === 'other'
      ? warning.message
      : (warning.details ?? `${warning.feature} is not supported, and was left out`),
  );
  if (finishReason.unified === 'length') remarks.push('a reply was cut off at its token limit');
  if (finishReason.unified === 'content-filter') remarks.push('the model or its provider refused to reply');
  if (price && usage.inputTokens.total === undefined) {
    remarks.push('the server counts no tokens, so the cost is unknown and --max-cost cannot limit it');
  }
  return remarks;
}
