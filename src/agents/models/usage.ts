import { costUsd, type Price } from '../prices.js';
import { isJsonObject, type JsonObject } from '../toolbox.js';
import type { Usage } from '../trace.js';
import type { Generation } from './model.js';
import { objectsIn } from './wire-body.js';

/** Fewer than code or prose has, so that a guess errs towards stopping early. */
const CHARACTERS_PER_TOKEN = 3;

export function usageOf(generation: Generation, price: Price | undefined): Usage {
  const { inputTokens } = generation.usage;
  const { total: input = 0, cacheRead: cachedInput = 0, cacheWrite = 0 } = inputTokens;
  const output = outputTokens(generation, input);
  const counted = inputTokens.total !== undefined;
  const [wire] = objectsIn(objectsIn(generation.response?.body)[0]?.usage);
  const hourCacheWrite = count(objectsIn(wire?.cache_creation)[0]?.ephemeral_1h_input_tokens);
  return {
    input_tokens: input,
    cached_input_tokens: cachedInput,
    output_tokens: output,
    cost_usd:
      price && counted ? costUsd({ input, cachedInput, cacheWrite, hourCacheWrite, output }, price) : null,
  };
}

/** Thinking is billed as output, but some servers, such as Gemini's and xAI's, leave it out of that count. */
function outputTokens({ usage, response }: Generation, input: number): number {
  const stated = usage.outputTokens.total ?? 0;
  const [wire = {}] = objectsIn(isJsonObject(response?.body) && response.body.usage);
  const beyondInput = input > 0 ? count(wire.total_tokens) - input : 0;
  if (beyondInput > stated) return beyondInput;
  // More thinking than output cannot be a part of the output.
  const thinking = usage.outputTokens.reasoning || count(wire.reasoning_tokens);
  return thinking > stated ? stated + thinking : stated;
}

/** For the cost limit alone, when a server counts no tokens. It is never stored as a cost. */
export function guessedCostUsd(request: unknown, { content }: Generation, price: Price): number {
  const [input, output] = [guessedTokens(request), guessedTokens(content)];
  return costUsd({ input, cachedInput: 0, cacheWrite: 0, output }, price);
}

/** What a reply that was cut off has used: by the server's counts as far as they came, and else by its length. */
export function usageOfCutReply(request: unknown, partial: JsonObject, price: Price | undefined): Usage {
  const [wire = {}] = objectsIn(partial.usage ?? partial.usageMetadata);
  const cachedInput = count(wire.cache_read_input_tokens);
  const cacheWrite = count(wire.cache_creation_input_tokens);
  const fresh = count(wire.input_tokens ?? wire.prompt_tokens ?? wire.promptTokenCount);
  const input = fresh + cachedInput + cacheWrite || guessedTokens(request);
  const written = partial.choices ?? partial.content ?? partial.candidates ?? partial.output ?? '';
  const output = Math.max(count(wire.output_tokens ?? wire.completion_tokens), guessedTokens(written));
  return {
    input_tokens: input,
    cached_input_tokens: cachedInput,
    output_tokens: output,
    cost_usd: price ? costUsd({ input, cachedInput, cacheWrite, output }, price) : null,
  };
}

function guessedTokens(value: unknown): number {
  return Math.ceil(JSON.stringify(value).length / CHARACTERS_PER_TOKEN);
}

function count(field: unknown): number {
  return typeof field === 'number' ? field : 0;
}
