import type { Dispatcher } from 'undici';
import { errorCode, errorMessage } from '../../errors/index.js';
import type { Endpoint } from './endpoint.js';
import { faultInReply, faultKind, ModelFault, retryAfterMs, serverMessage } from './model-fault.js';

const MAX_REPLY_BYTES = 64 * 2 ** 20;
const DROPPED = ['ECONNRESET', 'EPIPE', 'UND_ERR_SOCKET', 'UND_ERR_RES_CONTENT_LENGTH_MISMATCH'];

let dispatcher: Dispatcher | undefined;

export interface PostRequest {
  /** The endpoint's address and a path. */
  url: string;
  body: string;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

/**
 * The body of a successful reply; anything else is a ModelFault. Node's fetch is not used: it gives up after
 * 300 s whatever the time limit is, and follows a redirect to another host with an x-api-key header.
 */
export async function post(endpoint: Endpoint, request: PostRequest): Promise<string> {
  const { reply, text } = await exchange(endpoint, request).catch((error: unknown) => {
    const code = errorCode(error);
    const dropped = DROPPED.includes(code ?? '');
    // The system's codes are well known, and undici's own say less than its messages.
    const detail = code?.startsWith('E') ? code : errorMessage(error);
    const cause = `${dropped ? 'the connection dropped' : 'no reply from the server'} (${detail})`;
    throw new ModelFault(dropped ? 'transient' : 'unreachable', cause);
  });
  const status = reply.statusCode;
  if (status >= 200 && status < 300) {
    const fault = faultInReply(text, endpoint.redact.error);
    if (fault) throw fault;
    return endpoint.redact.content(text);
  }
  const location = reply.headers.location?.toString().split('?')[0];
  const message = serverMessage(endpoint.redact.error(location ? `moved to ${location}` : text));
  throw new ModelFault(faultKind(status, text), `HTTP ${status}: ${message}`, retryAfterMs(reply.headers));
}

async function exchange(
  endpoint: Endpoint,
  { url, body, headers, signal }: PostRequest,
): Promise<{ reply: Dispatcher.ResponseData; text: string }> {
  // Commands that call no model do not pay for loading undici.
  const { Agent, request } = await import('undici');
  // The caller's signal is the only time limit.
  dispatcher ??= new Agent({
    connectTimeout: 0,
    headersTimeout: 0,
    bodyTimeout: 0,
    maxResponseSize: MAX_REPLY_BYTES,
  });
  const reply = await request(url + endpoint.query, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...headers, ...endpoint.headers },
    body,
    signal,
    dispatcher,
  });
  return { reply, text: await reply.body.text() };
}
