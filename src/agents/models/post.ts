import type { Endpoint } from './endpoint.js';
import { type Exchange, exchange, type PostRequest } from './exchange.js';
import {
  faultInReply,
  faultKind,
  ModelFault,
  retryAfterMs,
  retryDelayMs,
  serverMessage,
} from './model-fault.js';
import { refusalInReply } from './refusal.js';
import { wireStreamAt } from './streams/wire-streams.js';

/**
 * The body of a successful reply; anything else is a ModelFault. A streamed reply is put together
 * first, so that one set of rules reads both kinds, and a key that came in pieces is redacted.
 */
export async function post(endpoint: Endpoint, request: PostRequest): Promise<string> {
  const { redact } = endpoint;
  const reply = await exchange(endpoint, request);
  if (reply.status < 200 || reply.status >= 300) throw statusFault(reply, endpoint);
  const streamed = reply.events.length > 0 ? wireStreamAt(request.url)?.assemble(reply.events) : undefined;
  const text = streamed ? JSON.stringify(streamed.body) : reply.text;
  let fault = faultInReply(text, redact.error);
  if (streamed && !fault && !refusalInReply(streamed.body)) {
    // The count of tokens comes last, so a stream that was cut after it lacks nothing.
    const counted = Boolean(streamed.body.usage ?? streamed.body.usageMetadata);
    if (!streamed.complete)
      fault = reply.cut ?? new ModelFault('transient', 'the stream ended before the reply');
    else if (!counted) fault = reply.cut;
  }
  if (!fault) return redact.content(text);
  // An error that is the stream's only event came before the model began.
  if (streamed && (reply.events.length > 1 || !streamed.body.error)) fault.partialReply = streamed.body;
  throw fault;
}

function statusFault({ status, headers, text }: Exchange, { redact }: Endpoint): ModelFault {
  const location = headers.location?.toString().split('?')[0];
  const message = serverMessage(redact.error(location ? `moved to ${location}` : text));
  const waitMs = retryAfterMs(headers) ?? retryDelayMs(text);
  return new ModelFault(faultKind(status, text), `HTTP ${status}: ${message}`, waitMs);
}
