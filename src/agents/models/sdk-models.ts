import type { LanguageModelV3, LanguageModelV3CallOptions } from '@ai-sdk/provider';
import type { ModelSpec } from '../agent-spec.js';
import { openaiApiAt, ownerOf } from '../api-base.js';
import type { ModelSettings } from '../model-settings.js';
import { isJsonObject, type JsonObject } from '../toolbox.js';
import type { Endpoint } from './endpoint.js';
import type { Generate, Message, ModelRequest } from './model.js';
import { reasoningRestorer } from './reasoning-fields.js';
import { sdkFetch } from './sdk-fetch.js';

/** The SDK wants a key even for a server that has none. The real one is added when the request is sent. */
const NO_KEY = 'unused';
/** These have rules of their own, such as no temperature for a reasoning model, which OpenAI's adapter knows. */
const OPENAI_MODEL = /^(gpt-\d|o\d|chatgpt-|codex-|ft:)/;

/**
 * The providers' models are called directly. `generateText` would check the whole history and convert
 * each tool's schema again on every turn, and the loop does not need the rest of it.
 */
export async function openSdkModel(
  spec: ModelSpec,
  endpoint: Endpoint,
  settings: ModelSettings,
): Promise<Generate> {
  const { open, fields, options, prepare } = await adapterFor(spec, endpoint, settings);
  const extras = [fields, settings.providerOptions];
  const plain = open(sdkFetch(endpoint, extras));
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
  return async (request, abortSignal) => {
    const restore = reasoningRestorer(request.prompt);
    const model = restore ? open(sdkFetch(endpoint, extras, restore)) : plain;
    return model.doGenerate({ ...fixed, ...request, ...prepare?.(request), abortSignal });
  };
}

interface Adapter {
  open(send: typeof fetch): LanguageModelV3;
  /** Added to each request's body, before the user's own. */
  fields?: JsonObject;
  options?: Partial<LanguageModelV3CallOptions>;
  prepare?(request: ModelRequest): Partial<ModelRequest>;
}

function adapterFor(spec: ModelSpec, endpoint: Endpoint, settings: ModelSettings): Promise<Adapter> {
  const { provider, model } = spec;
  const url = new URL(endpoint.address);
  if (provider === 'anthropic') return anthropicAdapter(model, endpoint, settings);
  if (provider === 'openai' && (openaiApiAt(url, settings) === 'responses' || OPENAI_MODEL.test(model)))
    return openaiAdapter(model, endpoint, settings);
  // Poolside's service lists its models as poolside/NAME.
  const prefix = ownerOf(url) === 'poolside' && !model.includes('/') ? 'poolside/' : '';
  return compatibleAdapter(prefix + model, endpoint, settings);
}

async function anthropicAdapter(id: string, endpoint: Endpoint, settings: ModelSettings): Promise<Adapter> {
  const { createAnthropic } = await import('@ai-sdk/anthropic');
  const { reasoningEffort: effort, providerOptions: extra } = settings;
  const thinks = isJsonObject(extra?.thinking) && extra.thinking.type !== 'disabled';
  return {
    open: (fetch) => createAnthropic({ baseURL: endpoint.address, apiKey: NO_KEY, fetch })(id),
    fields: { output_config: effort && { effort } },
    // Told of any thinking, the SDK drops the sampling that it forbids. The user's own field then replaces this one.
    options: thinks ? { providerOptions: { anthropic: { thinking: { type: 'adaptive' } } } } : {},
    prepare: ({ prompt }) => ({ prompt: withCacheMarks(prompt) }),
  };
}

async function openaiAdapter(id: string, endpoint: Endpoint, settings: ModelSettings): Promise<Adapter> {
  const api = openaiApiAt(new URL(endpoint.address), settings);
  const { createOpenAI } = await import('@ai-sdk/openai');
  const { reasoningEffort } = settings;
  const open: Adapter['open'] = (fetch) =>
    createOpenAI({ baseURL: endpoint.address, apiKey: NO_KEY, fetch })[api](id);
  if (api === 'chat') return { open, options: { providerOptions: { openai: { reasoningEffort } } } };
  // With nothing stored at OpenAI, reasoning comes back encrypted and travels in the history.
  const openai = { store: false, reasoningEffort, forceReasoning: reasoningEffort ? true : undefined };
  return {
    open,
    options: { providerOptions: { openai } },
    // This API is strict unless told otherwise, which would make every optional argument required.
    prepare: ({ tools }) => ({ tools: tools.map((tool) => ({ ...tool, strict: false })) }),
  };
}

async function compatibleAdapter(id: string, endpoint: Endpoint, settings: ModelSettings): Promise<Adapter> {
  const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
  const fields = { top_k: settings.topK ?? undefined, reasoning_effort: settings.reasoningEffort };
  // The adapter files Gemini's thought signatures under this name, and sends back only those under `google`.
  const open: Adapter['open'] = (fetch) =>
    createOpenAICompatible({ name: 'google', baseURL: endpoint.address, fetch }).chatModel(id);
  return { open, fields, options: { topK: undefined } };
}

/** Anthropic caches only up to a mark: one for what all trials share, one for this trial's history. */
function withCacheMarks(prompt: Message[]): Message[] {
  const providerOptions = { anthropic: { cacheControl: { type: 'ephemeral' } } };
  return prompt.map((message, index) =>
    index === 0 || index === prompt.length - 1 ? { ...message, providerOptions } : message,
  );
}
