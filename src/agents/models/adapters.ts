import type { LanguageModelV3, LanguageModelV3CallOptions } from '@ai-sdk/provider';
import type { ModelSpec } from '../agent-spec.js';
import { openaiApiAt, ownerOf } from '../api-base.js';
import type { ModelSettings } from '../model-settings.js';
import { isJsonObject, type JsonObject } from '../toolbox.js';
import type { Endpoint } from './endpoint.js';
import type { Message, ModelRequest } from './model.js';

/** The SDK wants a key even for a server that has none. The real one is added when the request is sent. */
const NO_KEY = 'unused';
/** These have rules of their own, such as no temperature for a reasoning model, which OpenAI's adapter knows. */
const OPENAI_MODEL = /^(gpt-\d|o\d|chatgpt-|codex-|ft:)/;
/** Claude 4 and later. A model with no cache refuses a request that marks one. */
const CACHES_ON_BEDROCK = /anthropic\.claude-[a-z]+-\d/;

/** What one provider's package of the AI SDK needs. Each is loaded only when its provider is named. */
interface Adapter {
  open(send: typeof fetch): LanguageModelV3;
  /** Added to each request's body, before the user's own. */
  fields?: JsonObject;
  options?: Partial<LanguageModelV3CallOptions>;
  prepare?(request: ModelRequest): Partial<ModelRequest>;
}

export function adapterFor(spec: ModelSpec, endpoint: Endpoint, settings: ModelSettings): Promise<Adapter> {
  const { provider, model } = spec;
  const url = new URL(endpoint.address);
  if (provider === 'anthropic') return anthropicAdapter(model, endpoint, settings);
  if (provider === 'google') return googleAdapter(model, endpoint, settings);
  if (provider === 'azure') return azureAdapter(model, endpoint, settings);
  if (provider === 'bedrock') return bedrockAdapter(model, endpoint, settings);
  if (provider === 'openrouter') return openrouterAdapter(model, endpoint, settings);
  if (provider === 'openai' && (openaiApiAt(url, settings) === 'responses' || OPENAI_MODEL.test(model)))
    return openaiAdapter(model, endpoint, settings);
  // Poolside's service lists its models as poolside/NAME.
  const prefix = ownerOf(url) === 'poolside' && !model.includes('/') ? 'poolside/' : '';
  return compatibleAdapter(prefix + model, endpoint, settings);
}

async function anthropicAdapter(id: string, endpoint: Endpoint, settings: ModelSettings): Promise<Adapter> {
  const { createAnthropic } = await import('@ai-sdk/anthropic');
  const { reasoningEffort: effort, providerOptions: extra } = settings;
  return {
    open: (fetch) => createAnthropic({ baseURL: endpoint.address, apiKey: NO_KEY, fetch })(id),
    fields: { output_config: effort && { effort } },
    // Told of any thinking, the SDK drops the sampling that it forbids. The user's own field then replaces this one.
    options: thinks(extra) ? { providerOptions: { anthropic: { thinking: { type: 'adaptive' } } } } : {},
    prepare: ({ prompt }) => ({
      prompt: withCacheMarks(prompt, { anthropic: { cacheControl: { type: 'ephemeral' } } }),
    }),
  };
}

async function openaiAdapter(id: string, endpoint: Endpoint, settings: ModelSettings): Promise<Adapter> {
  const api = openaiApiAt(new URL(endpoint.address), settings);
  const { createOpenAI } = await import('@ai-sdk/openai');
  return {
    open: (fetch) => createOpenAI({ baseURL: endpoint.address, apiKey: NO_KEY, fetch })[api](id),
    ...openaiOptions(api, settings),
  };
}

async function azureAdapter(id: string, endpoint: Endpoint, settings: ModelSettings): Promise<Adapter> {
  const api = settings.openaiApi ?? 'responses';
  const { createAzure } = await import('@ai-sdk/azure');
  return {
    open: (fetch) => createAzure({ baseURL: endpoint.address, apiKey: NO_KEY, fetch })[api](id),
    ...openaiOptions(api, settings),
  };
}

function openaiOptions(api: 'chat' | 'responses', { reasoningEffort }: ModelSettings): Omit<Adapter, 'open'> {
  if (api === 'chat') return { options: { providerOptions: { openai: { reasoningEffort } } } };
  // With nothing stored at OpenAI, reasoning comes back encrypted and travels in the history.
  const openai = { store: false, reasoningEffort, forceReasoning: reasoningEffort ? true : undefined };
  return {
    options: { providerOptions: { openai } },
    // This API is strict unless told otherwise, which would make every optional argument required.
    prepare: ({ tools }) => ({ tools: tools.map((tool) => ({ ...tool, strict: false })) }),
  };
}

async function googleAdapter(id: string, endpoint: Endpoint, settings: ModelSettings): Promise<Adapter> {
  const { createGoogleGenerativeAI } = await import('@ai-sdk/google');
  const { reasoningEffort: thinkingLevel } = settings;
  return {
    open: (fetch) => createGoogleGenerativeAI({ baseURL: endpoint.address, apiKey: NO_KEY, fetch })(id),
    fields: { generationConfig: thinkingLevel && { thinkingConfig: { thinkingLevel } } },
  };
}

async function bedrockAdapter(id: string, endpoint: Endpoint, settings: ModelSettings): Promise<Adapter> {
  const { createAmazonBedrock } = await import('@ai-sdk/amazon-bedrock');
  const reasoningConfig = {
    type: thinks(settings.providerOptions?.additionalModelRequestFields) ? 'adaptive' : undefined,
    maxReasoningEffort: settings.reasoningEffort,
  };
  const cachePoint = { bedrock: { cachePoint: { type: 'default' } } };
  return {
    // Given a key, the SDK looks for no credentials. The endpoint signs the request once its body is final.
    open: (fetch) => createAmazonBedrock({ baseURL: endpoint.address, apiKey: NO_KEY, fetch })(id),
    options: { providerOptions: { bedrock: { reasoningConfig } } },
    prepare: ({ prompt }) =>
      CACHES_ON_BEDROCK.test(id) ? { prompt: withCacheMarks(prompt, cachePoint) } : {},
  };
}

async function openrouterAdapter(id: string, endpoint: Endpoint, settings: ModelSettings): Promise<Adapter> {
  const { createOpenRouter } = await import('@openrouter/ai-sdk-provider');
  const { reasoningEffort: effort } = settings;
  return {
    open: (fetch) => createOpenRouter({ baseURL: endpoint.address, apiKey: NO_KEY, fetch }).chat(id),
    fields: {
      reasoning: effort && { effort },
      // The other makers' models cache without being asked.
      cache_control: id.startsWith('anthropic/') ? { type: 'ephemeral' } : undefined,
    },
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

/** Whether the user's fields turn on Claude's thinking. */
function thinks(fields: unknown): boolean {
  return isJsonObject(fields) && isJsonObject(fields.thinking) && fields.thinking.type !== 'disabled';
}

/** Claude caches only up to a mark: one for what all trials share, one for this trial's history. */
function withCacheMarks(prompt: Message[], providerOptions: Message['providerOptions']): Message[] {
  return prompt.map((message, index) =>
    index === 0 || index === prompt.length - 1 ? { ...message, providerOptions } : message,
  );
}
