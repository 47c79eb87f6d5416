import type { LanguageModelV3CallOptions } from '@ai-sdk/provider';
import type { ModelSpec } from '../agent-spec.js';
import type { ModelSettings } from '../model-settings.js';
import type { JsonObject } from '../toolbox.js';
import { adapterFor } from './adapters.js';
import type { Endpoint } from './endpoint.js';
import { mergeFields } from './merge-fields.js';
import type { Generate } from './model.js';
import { ModelFault } from './model-fault.js';
import { createStreamingPost, type PostFields } from './post-streaming.js';
import { reasoningRestorer } from './reasoning-fields.js';
import { sdkFetch } from './sdk-fetch.js';
import { parseBody } from './wire-body.js';

/**
 * The providers' models are called directly. `generateText` would check the whole history and convert
 * each tool's schema again on every turn, and the loop does not need the rest of it.
 */
export async function openSdkModel(
  spec: ModelSpec,
  endpoint: Endpoint,
  settings: ModelSettings,
): Promise<Generate> {
  const { open, fields = {}, options, prepare } = await adapterFor(spec, endpoint, settings);
  const post = createStreamingPost(endpoint, settings.providerOptions);
  const fixed: Partial<LanguageModelV3CallOptions> = {
    temperature: settings.temperature ?? undefined,
    topP: settings.topP ?? undefined,
    topK: settings.topK ?? undefined,
    maxOutputTokens: settings.maxTokens ?? undefined,
    frequencyPenalty: settings.frequencyPenalty ?? undefined,
    presencePenalty: settings.presencePenalty ?? undefined,
    seed: settings.seed ?? undefined,
    toolChoice: { type: settings.toolChoice ?? 'auto' },
    ...options,
  };
  // Opening a model builds its schemas anew, so one serves all requests, each known by its signal.
  const fetches = new WeakMap<AbortSignal, typeof fetch>();
  const model = open((url, init) => (fetches.get(init?.signal as AbortSignal) as typeof fetch)(url, init));
  return async (request, signal) => {
    const abortSignal = AbortSignal.any(signal ? [signal] : []);
    const restore = reasoningRestorer(request.prompt);
    const finish = (body: JsonObject): JsonObject => mergeFields(restore?.(body) ?? body, fields);
    // Some adapters give no body, or only the fields that they know.
    let reply = '';
    const postAndKeep: PostFields = async (...sent) => {
      reply = await post(...sent);
      return reply;
    };
    fetches.set(abortSignal, sdkFetch(postAndKeep, finish));
    try {
      const generation = await model.doGenerate({ ...fixed, ...request, ...prepare?.(request), abortSignal });
      return { ...generation, response: { body: parseBody(reply) } };
    } catch (error) {
      if (!reply || error instanceof ModelFault) throw error;
      throw Object.assign(new Error('not a reply of this API'), { responseBody: reply });
    }
  };
}
