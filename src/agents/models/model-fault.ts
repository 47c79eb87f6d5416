import { isJsonObject } from '../toolbox.js';

export type FaultKind =
  /** These three may pass by themselves. */
  | 'rate-limit'
  | 'transient'
  | 'unreachable'
  | 'context-exceeded'
  /** No request of this run can succeed. */
  | 'fatal'
  /** This request cannot. */
  | 'rejected';

export class ModelFault extends Error {
  override readonly name = 'ModelFault';

  constructor(
    readonly kind: FaultKind,
    message: string,
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }
}

const anyOf = (...wordings: string[]): RegExp => new RegExp(wordings.join('|'), 'i');

const CONTEXT_EXCEEDED = anyOf(
  'context_length_exceeded|exceeds the context window', // OpenAI
  'maximum context length|maximum model length|context length is only', // OpenAI, vLLM
  'prompt is too long|exceed context limit|request_too_large', // Anthropic
  'exceed_context_size_error|exceeds the available context size|context size has been exceeded', // llama.cpp
  'exceeds the context length|exceeded max context length', // Ollama
  "longer than the model's context length|maximum allowed input length", // SGLang, Poolside
  'greater than the context length|input token count.{0,40}exceeds', // LM Studio, Gemini
);
const QUOTA_SPENT = anyOf(
  'insufficient[_ ](quota|credits|balance)',
  'exceeded your (current|monthly) quota',
  'quota (is |has been )?(spent|exhausted|exceeded)',
  'credit balance is too low|billing_hard_limit|billing_not_active',
  'reached your specified (workspace )?API usage limits',
);
/** Some providers call their rate limit a quota. */
const SHORT_WINDOW = /per[ _-]?(minute|second)/i;
const UNUSABLE_MODEL = anyOf(
  'model_not_found|(invalid|unknown) model|not a valid model',
  'model.{0,200}(not found|does not exist)',
  'does not support tools|--enable-auto-tool-choice|requires --jinja',
);

export function faultKind(status: number, body: string): FaultKind {
  if (status === 401 || status === 402 || status === 403) return 'fatal';
  if (QUOTA_SPENT.test(body) && !SHORT_WINDOW.test(body)) return 'fatal';
  if (status === 429) return 'rate-limit';
  if (CONTEXT_EXCEEDED.test(body)) return 'context-exceeded';
  const wrongAddress = status === 404 || status === 405 || (status >= 300 && status < 400);
  if (wrongAddress || UNUSABLE_MODEL.test(body)) return 'fatal';
  if (status === 529) return 'rate-limit';
  return status >= 500 || status === 408 || status === 409 ? 'transient' : 'rejected';
}

const MAX_MESSAGE_CHARS = 600;

/** The server's own words, from any of the shapes in which servers put them. */
export function serverMessage(body: string): string {
  let message: unknown;
  try {
    message = JSON.parse(body);
    while (isJsonObject(message)) message = message.error ?? message.message ?? message.detail;
  } catch {
    // A proxy's page or plain text is shown as it is.
  }
  const text = typeof message === 'string' ? message : body;
  return text.replace(/\s+/g, ' ').trim().slice(0, MAX_MESSAGE_CHARS) || '(no message)';
}

export function retryAfterMs(headers: Record<string, unknown>, now: number = Date.now()): number | undefined {
  const [milliseconds, after] = [String(headers['retry-after-ms']), String(headers['retry-after'])];
  const number = /^\d+(\.\d+)?$/;
  if (number.test(milliseconds)) return Number(milliseconds);
  if (number.test(after)) return Number(after) * 1000;
  const date = /[a-z]/i.test(after) ? Date.parse(after) : Number.NaN;
  return Number.isNaN(date) ? undefined : Math.max(0, date - now);
}
