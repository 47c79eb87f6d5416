import { isJsonObject, type JsonObject } from '../toolbox.js';
import { anyOf, objectsIn, parseBody } from './wire-body.js';

/** Finish reasons and error codes, in lower case and without separators. */
const REFUSAL_CODES = new Set([
  ...['refusal', 'contentfilter', 'contentpolicyviolation', 'moderationblocked'], // OpenAI, Anthropic, OpenRouter
  ...['cyberpolicy', 'biopolicy', 'misalignmentpolicyviolation'], // OpenAI
  'responsibleaipolicyviolation', // Azure
  ...['safety', 'prohibitedcontent', 'blocklist', 'spii', 'recitation', 'modelarmor', 'jailbreak'], // Gemini
  ...['contentfiltered', 'guardrailintervened'], // Bedrock
  ...['datainspectionfailed', 'sensitive'], // Alibaba, Z.ai
]);

/** For errors whose code says only that the request is invalid or forbidden. */
const REFUSAL_WORDS = anyOf(
  '(prompt|input|request|content|output|response) (was|has been) flagged', // OpenAI, OpenRouter
  'limited access to this content for safety', // OpenAI
  'content (management|filtering) polic', // Azure, Anthropic
  '(blocked|rejected|filtered) (by|due to|for|as a result of).{0,30}(safety|moderation|guardrail|content (filter|polic))',
  'ContentPolicyViolation|PROHIBITED_CONTENT', // LiteLLM, Gemini
  'content violates|content exists risk|inappropriate content', // xAI, DeepSeek, Alibaba
);
/** A ban may quote the same policies, but no later request can succeed either. */
const BAN =
  /\b(account|key|organization|resource|access)\b.{0,40}\b(suspended|terminated|deactivated|disabled|revoked|temporarily blocked)/i;
/** Other statuses are no verdict on the content, and llama.cpp quotes the model's output in a 500. */
const VERDICT_STATUSES = [400, 403, 422, 451];

/** Gemini's compatible API joins two codes, as in `content_filter: PROHIBITED_CONTENT`. */
function isRefusalCode(code: unknown): code is string {
  if (typeof code !== 'string') return false;
  return code.split(':').some((part) => REFUSAL_CODES.has(part.toLowerCase().replace(/[^a-z]/g, '')));
}

/**
 * How a successful reply says that the model or its provider declined, if it does. The body is read
 * as it came, because the SDK lets a tool call outweigh a refusal and knows only its own finish reasons.
 */
export function refusalInReply(reply: unknown): string | undefined {
  if (!isJsonObject(reply)) return undefined;
  const [choice = {}] = objectsIn(reply.choices);
  const [message = {}] = objectsIn(choice.message);
  const messages = [message, ...objectsIn(reply.output)];
  const parts = messages.flatMap(({ content }) => objectsIn(content));
  const stated = [message, ...parts].find(({ refusal }) => typeof refusal === 'string' && refusal.trim());
  if (stated || parts.some(({ type }) => type === 'refusal')) return 'refusal';
  const [feedback] = objectsIn(reply.promptFeedback ?? reply.prompt_feedback);
  const blocked = feedback?.blockReason ?? feedback?.block_reason;
  if (typeof blocked === 'string') return blocked;
  const [incomplete] = objectsIn(reply.incomplete_details);
  const [candidate] = objectsIn(reply.candidates);
  const endings = [
    ...[choice.finish_reason, choice.native_finish_reason, incomplete?.reason], // OpenAI, OpenRouter
    ...[reply.stop_reason, candidate?.finishReason, reply.stopReason], // Anthropic, Gemini, Bedrock
  ];
  return endings.find(isRefusalCode);
}

/** Only an error's own codes and message count: its other fields may echo the prompt, which holds any words. */
export function isRefusalError(status: number, body: string): boolean {
  if (status === 401) return false;
  const layers = errorLayers(parseBody(body));
  const fields = layers.flatMap((layer) => [layer.code, layer.type, layer.error_type, layer.provider_code]);
  if (fields.some(isRefusalCode) || layers.some((layer) => 'flagged_input' in layer)) return true;
  const messages = layers.flatMap(({ message, error, detail }) => [message, error, detail]);
  const words = layers.length > 0 ? messages.filter((text) => typeof text === 'string').join(' ') : body;
  return VERDICT_STATUSES.includes(status) && REFUSAL_WORDS.test(words) && !BAN.test(words);
}

/** An error and those inside it. OpenRouter passes on its provider's error as JSON text, in `raw`. */
function errorLayers(value: unknown): JsonObject[] {
  return objectsIn(value).flatMap((layer) => {
    const { error, innererror, inner_error, metadata, raw } = layer;
    const passedOn = typeof raw === 'string' ? (parseBody(raw) ?? { message: raw }) : raw;
    return [layer, ...[error, innererror, inner_error, metadata, passedOn].flatMap(errorLayers)];
  });
}
