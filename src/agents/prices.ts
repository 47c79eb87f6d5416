import { z } from 'zod';
import { InputError } from '../errors/index.js';
import { packagePath, parseJson, readAsset, readText } from '../host/index.js';
import { type ModelSpec, parseAgentSpec } from './agent-spec.js';
import type { ModelSettings } from './model-settings.js';

const MAX_PRICE_FILE_BYTES = 16 * 2 ** 20;
const SHIPPED = 'agents/prices.json';
/** Anthropic bills a write to its one-hour cache at this multiple of the input rate. */
const HOUR_CACHE_FACTOR = 2;

const usdPerMillionTokens = z.number().nonnegative();

const ratesSchema = z.strictObject({
  input: usdPerMillionTokens,
  output: usdPerMillionTokens,
  /** Each of these is `input` when left out. */
  cached_input: usdPerMillionTokens.optional(),
  cache_write: usdPerMillionTokens.optional(),
});

const priceSchema = ratesSchema.extend({
  /** The rates of a whole request whose prompt has more than `above` tokens. */
  long_prompt: ratesSchema.extend({ above: z.int().positive() }).optional(),
});
export type Price = z.infer<typeof priceSchema>;

export const priceFileSchema = z.strictObject({
  format: z.literal(1, { error: 'must be 1; a higher one is from a later vulntrial' }).default(1),
  source: z.string().optional(),
  /** By agent spec, such as `openai:gpt-5`. */
  models: z.record(z.string(), priceSchema),
});
export type Prices = Record<string, Price>;

export interface TokenCounts {
  /** Cached and cache-written tokens are counted here too. */
  input: number;
  cachedInput: number;
  cacheWrite: number;
  /** The part of `cacheWrite` that is kept for an hour. */
  hourCacheWrite?: number;
  output: number;
}

export async function readPrices(path: string): Promise<Prices> {
  return parseJson(priceFileSchema, await readText(path, MAX_PRICE_FILE_BYTES), path).models;
}

export function priceOf(
  { provider, model }: Pick<ModelSpec, 'provider' | 'model'>,
  settings: ModelSettings,
): Price | undefined {
  const name = `${provider}:${model}`;
  return settings.prices?.[name] ?? parseJson(priceFileSchema, readAsset(SHIPPED), SHIPPED).models[name];
}

export function costUsd(tokens: TokenCounts, price: Price): number {
  const rates = price.long_prompt && tokens.input > price.long_prompt.above ? price.long_prompt : price;
  const fresh = Math.max(0, tokens.input - tokens.cachedInput - tokens.cacheWrite);
  const { hourCacheWrite = 0 } = tokens;
  const perMillion =
    fresh * rates.input +
    tokens.cachedInput * (rates.cached_input ?? rates.input) +
    (tokens.cacheWrite - hourCacheWrite) * (rates.cache_write ?? rates.input) +
    hourCacheWrite * rates.input * HOUR_CACHE_FACTOR +
    tokens.output * rates.output;
  return perMillion / 1e6;
}

/** Refuses a cost limit that could not be kept, because an agent's spending cannot be counted. */
export function requirePrices(agents: string[], settings: ModelSettings): void {
  for (const spec of agents.map(parseAgentSpec)) {
    if (spec.type === 'command') {
      throw new InputError(
        `--max-cost cannot limit ${spec.text}, which pays for its own model. Leave it out.`,
      );
    }
    // A sandboxed command names no model, so its gateway checks each one that is asked.
    const { provider, model } = spec.type === 'model' || spec.type === 'sandboxed' ? spec : {};
    if (provider && model && !priceOf({ provider, model }, settings)) {
      throw new InputError(
        `--max-cost needs a price for ${provider}:${model}. Add it to a copy of ${packagePath('assets', SHIPPED)} and pass that with --prices.`,
      );
    }
  }
}
