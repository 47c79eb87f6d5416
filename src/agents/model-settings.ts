import type { Prices } from './prices.js';
import type { Provider } from './providers.js';

/** Null leaves a setting out of the request. Undefined takes the track's default, if it has one. */
export interface Sampling {
  temperature?: number | null;
  topP?: number | null;
  topK?: number | null;
  maxTokens?: number | null;
  frequencyPenalty?: number | null;
  presencePenalty?: number | null;
  seed?: number | null;
}

/** Plain JSON. Keys are no part of it: they are read where the trials run. */
export interface ModelSettings extends Sampling {
  apiBase?: string;
  /** Goes before `apiBase`, for a run that mixes providers. */
  apiBases?: Partial<Record<Provider, string>>;
  /** By default, responses at OpenAI itself and chat at any other address. */
  openaiApi?: 'chat' | 'responses';
  reasoningEffort?: string;
  toolChoice?: 'auto' | 'required';
  /** Merged into each request's JSON body, under the names of the wire. Null removes a field. */
  providerOptions?: Record<string, unknown>;
  /** How long a server may send nothing. A reply that keeps coming has no limit. */
  requestTimeoutSeconds?: number;
  /** Further tries of one request. */
  retries?: number;
  /** Goes before the shipped prices. */
  prices?: Prices;
  /** For one trial of a `command:` agent. */
  agentTimeoutSeconds?: number;
}

export const DEFAULT_LIMITS = { requestTimeoutSeconds: 600, retries: 5, agentTimeoutSeconds: 1800 };

/** Fills in what the user did not mention. What the user set to null stays left out. */
export function withModelDefaults(settings: ModelSettings, defaults: ModelSettings): ModelSettings {
  const given = Object.entries(settings).filter(([, value]) => value !== undefined);
  return { ...defaults, ...Object.fromEntries(given) };
}

/** Under the names that requests and records use. */
export function samplingFields(sampling: Sampling): Record<string, number | null | undefined> {
  return {
    temperature: sampling.temperature,
    top_p: sampling.topP,
    top_k: sampling.topK,
    max_tokens: sampling.maxTokens,
    frequency_penalty: sampling.frequencyPenalty,
    presence_penalty: sampling.presencePenalty,
    seed: sampling.seed,
  };
}
