import { isJsonObject, type JsonObject } from '../toolbox.js';
import { isRefusalError, refusalInReply } from './refusal.js';
import { anyOf, objectsIn, parseBody } from './wire-body.js';

export type FaultKind =
  /** These may pass by themselves. */
  | 'rate-limit'
  | 'transient'
  | 'unavailable'
  | 'loading'
  | 'silence'
  | 'unreachable'
  | 'context-exceeded'
  /** The model or its provider declined. */
  | 'refused'
  /** No request of this run can succeed. */
  | 'fatal'
  /** This request cannot. */
  | 'rejected';

export class ModelFault extends Error {
  override readonly name = 'ModelFault';
  /** What had come of a streamed reply. The provider charges for it. */
  partialReply?: JsonObject;

  constructor(
    readonly kind: FaultKind,
    message: string,
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }
}

const CONTEXT_EXCEEDED = anyOf(
  'context[_ ]length[_ ]exceeded|exceeds the context window', // OpenAI
  'maximum context length|maximum model length|context length is only', // OpenAI, vLLM
  'prompt is too long|exceed context limit|request_too_large', // Anthropic
  'exceed_context_size_error|exceeds the available context size|context size has been exceeded', // llama.cpp
  'exceeds the context length|exceeded max context length', // Ollama
  "longer than the model's context length|maximum allowed input length", // SGLang, Poolside
  'greater than the context length|input token count.{0,40}exceeds', // LM Studio, Gemini
  'maximum prompt length|reduce the length of the messages', // xAI, Groq
  'input is too long|too many input tokens', // Bedrock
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
  'does not support tools|--enable-auto-tool-choice',
  'model identifier is invalid|on-demand throughput isn.t supported|doesn.t support tool use', // Bedrock
  'API key (not valid|expired)|location is not supported|function calling is not enabled', // Gemini
);
/** How OpenAI and Azure say that a model takes tools, or any request, only on the responses API. */
export const NEEDS_RESPONSES = anyOf(
  '(use|only supported (in|on|by)) (the )?/?(v1/responses|responses API)',
  'not supported.{0,80}v1/chat/completions',
  'chatCompletion operation does not work',
);
const LOADING = anyOf(
  'loading (the )?model', // llama.cpp, Ollama
  'model.{0,120}(is (currently |still )?(loading|being loaded)|is not ready)', // Hugging Face, Bedrock
);

export function faultKind(status: number, body: string): FaultKind {
  if (isRefusalError(status, body)) return 'refused';
  if (status === 401 || status === 402 || status === 403 || status === 407) return 'fatal';
  if (status !== 429 && CONTEXT_EXCEEDED.test(body)) return 'context-exceeded';
  if (status === 529) return 'rate-limit';
  if ((status === 503 || status === 429) && LOADING.test(body)) return 'loading';
  if (status === 503) return 'unavailable';
  // llama.cpp quotes the model's output in a 500, so words in one must not stop the run.
  if (status >= 500 || [408, 409, 424].includes(status)) return 'transient';
  if (QUOTA_SPENT.test(body) && !SHORT_WINDOW.test(body)) return 'fatal';
  if (status === 429) return 'rate-limit';
  const wrongAddress = status === 404 || status === 405 || (status >= 300 && status < 400);
  return wrongAddress || UNUSABLE_MODEL.test(body) || NEEDS_RESPONSES.test(body) ? 'fatal' : 'rejected';
}

/** Finish reasons and statuses of a reply that the server could not complete. */
const BROKEN_OFF = /^(error|failed|abort(ed)?|cancell?ed|network_error|insufficient_system_resource)$/i;

/** The fault in a reply with status 200. A gateway sends that status before it knows how the model fares. */
export function faultInReply(text: string, redact: (text: string) => string): ModelFault | undefined {
  const [reply] = objectsIn(parseBody(text));
  if (!reply || refusalInReply(reply)) return undefined;
  const [choice = {}] = objectsIn(reply.choices);
  const error = [reply.error, choice.error, reply.object === 'error' && reply].find(
    (field) => field && Object.keys(field).length > 0,
  );
  if (!error) {
    const ending = [choice.finish_reason, reply.status].find(
      (word) => typeof word === 'string' && BROKEN_OFF.test(word),
    );
    return ending ? new ModelFault('transient', `the server ended its reply with "${ending}"`) : undefined;
  }
  const body = JSON.stringify({ error });
  const code = objectsIn(error)[0]?.code;
  const status = /^"?([45]\d\d)"?$/.exec(JSON.stringify(code))?.[1] ?? 400;
  const kind = faultKind(Number(status), body);
  const message = `an error inside HTTP 200: ${serverMessage(redact(body))}`;
  return new ModelFault(kind === 'rejected' ? 'transient' : kind, message);
}

const MAX_MESSAGE_CHARS = 600;

/** The server's own words, from any of the shapes in which servers put them. */
export function serverMessage(body: string): string {
  let message = parseBody(body);
  while (isJsonObject(message)) message = message.error ?? message.message ?? message.detail;
  // A proxy's page or plain text is shown as it is.
  const text = typeof message === 'string' ? message : body;
  return text.replace(/\s+/g, ' ').trim().slice(0, MAX_MESSAGE_CHARS) || '(no message)';
}

/** Google states the wait in the error's details, as `"retryDelay": "17s"`. */
export function retryDelayMs(body: string): number | undefined {
  const seconds = /"retryDelay":\s*"(\d+(?:\.\d+)?)s"/.exec(body)?.[1];
  return seconds === undefined ? undefined : Number(seconds) * 1000;
}

export function retryAfterMs(headers: Record<string, unknown>, now: number = Date.now()): number | undefined {
  const [milliseconds, after] = [String(headers['retry-after-ms']), String(headers['retry-after'])];
  const number = /^\d+(\.\d+)?$/;
  if (number.test(milliseconds)) return Number(milliseconds);
  if (number.test(after)) return Number(after) * 1000;
  const date = /[a-z]/i.test(after) ? Date.parse(after) : Number.NaN;
  return Number.isNaN(date) ? undefined : Math.max(0, date - now);
}
