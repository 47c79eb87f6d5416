import type { LanguageModelV3, LanguageModelV3CallOptions } from '@ai-sdk/provider';
import type { ModelSpec } from '../agent-spec.js';
import { openaiApiAt, ownerOf } from '../api-base.js';
import type { ModelSettings } from '../model-settings.js';
import type { JsonObject } from '../toolbox.js';
import type { Endpoint } from './endpoint.js';
import { mergeFields } from './merge-fields.js';
import type { Generate, Message } from './model.js';
import { post } from './post.js';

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
  const { model, options, preparePrompt } = await adapterFor(spec, endpoint, settings);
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
  return async ({ prompt, tools }, abortSignal) =>
    model.doGenerate({ ...fixed, prompt: preparePrompt?.(prompt) ?? prompt, tools, abortSignal });
}

interface Adapter {
  model: LanguageModelV3;
  options?: Partial<LanguageModelV3CallOptions>;
  preparePrompt?(prompt: Message[]): Message[];
}

async function adapterFor(spec: ModelSpec, endpoint: Endpoint, settings: ModelSettings): Promise<Adapter> {
  const { reasoningEffort, topK } = settings;
  const baseURL = endpoint.address;
  const url = new URL(baseURL);
  const sending = (fields: JsonObject): typeof fetch =>
    sdkFetch(endpoint, fields, settings.providerOptions ?? {});

  if (spec.provider === 'anthropic') {
    const { createAnthropic } = await import('@ai-sdk/anthropic');
    const send = sending({ output_config: reasoningEffort && { effort: reasoningEffort } });
    return {
      model: createAnthropic({ baseURL, apiKey: NO_KEY, fetch: send })(spec.model),
      preparePrompt: withCacheMarks,
    };
  }

  const api = spec.provider === 'openai' ? openaiApiAt(url, settings) : undefined;
  if (api === 'responses' || (api === 'chat' && OPENAI_MODEL.test(spec.model))) {
    const { createOpenAI } = await import('@ai-sdk/openai');
    const openai = createOpenAI({ baseURL, apiKey: NO_KEY, fetch: sending({}) });
    // With nothing stored at OpenAI, reasoning comes back encrypted and travels in the history.
    const stateless = { store: false, ...(reasoningEffort && { forceReasoning: true }) };
    const providerOptions = { openai: { reasoningEffort, ...(api === 'responses' && stateless) } };
    return { model: openai[api](spec.model), options: { providerOptions } };
  }

  const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
  const send = sending({ top_k: topK ?? undefined, reasoning_effort: reasoningEffort });
  const atPoolside = ownerOf(url) === 'poolside' && !spec.model.includes('/');
  // The adapter files Gemini's thought signatures under this name, and sends back only those under `google`.
  const server = createOpenAICompatible({ name: 'google', baseURL, fetch: send });
  return {
    model: server.chatModel(atPoolside ? `poolside/${spec.model}` : spec.model),
    options: { topK: undefined },
  };
}

/** Anthropic caches only up to a mark: one for what all trials share, one for this trial's history. */
function withCacheMarks(prompt: Message[]): Message[] {
  const providerOptions = { anthropic: { cacheControl: { type: 'ephemeral' } } };
  return prompt.map((message, index) =>
    index === 0 || index === prompt.length - 1 ? { ...message, providerOptions } : message,
  );
}

/** Extra fields go into the finished body, because the SDK drops the options that it does not know. */
function sdkFetch(endpoint: Endpoint, ...extras: JsonObject[]): typeof fetch {
  const patches = extras.filter((fields) => Object.values(fields).some((value) => value !== undefined));
  return async (url, init) => {
    const made = String(init?.body);
    const body = patches.length > 0 ? JSON.stringify(patches.reduce(mergeFields, JSON.parse(made))) : made;
    const { authorization: _, 'x-api-key': __, ...headers } = Object.fromEntries(new Headers(init?.headers));
    return new Response(
      await post(endpoint, { url: String(url), body, headers, signal: init?.signal ?? undefined }),
    );
  };
}
