import http, { type IncomingMessage } from 'node:http';
import { errorCode, errorMessage } from '../../errors/index.js';
import type { Endpoint } from './endpoint.js';
import { faultInReply, faultKind, ModelFault, retryAfterMs, serverMessage } from './model-fault.js';

const MAX_REPLY_BYTES = 64 * 2 ** 20;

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
    const dropped = code === 'ECONNRESET' || code === 'EPIPE';
    const cause = `${dropped ? 'the connection dropped' : 'no reply from the server'} (${code ?? errorMessage(error)})`;
    throw new ModelFault(dropped ? 'transient' : 'unreachable', cause);
  });
  const status = reply.statusCode ?? 0;
  if (status >= 200 && status < 300) {
    const fault = faultInReply(text, endpoint.redact.error);
    if (fault) throw fault;
    return endpoint.redact.content(text);
  }
  const location = reply.headers.location?.split('?')[0];
  const message = serverMessage(endpoint.redact.error(location ? `moved to ${location}` : text));
  throw new ModelFault(faultKind(status, text), `HTTP ${status}: ${message}`, retryAfterMs(reply.headers));
}

async function exchange(
  endpoint: Endpoint,
  { url, body, headers, signal }: PostRequest,
): Promise<{ reply: IncomingMessage; text: string }> {
  const { request } = url.startsWith('https:') ? await import('node:https') : http;
  const options = {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...headers, ...endpoint.headers },
    signal,
  };
  return new Promise((resolve, reject) => {
    const sent = request(url + endpoint.query, options, (reply) => {
      const chunks: Buffer[] = [];
      let bytes = 0;
      reply.on('data', (chunk: Buffer) => {
        chunks.push(chunk);
        bytes += chunk.length;
        if (bytes > MAX_REPLY_BYTES) reply.destroy(new Error(`it sent more than ${MAX_REPLY_BYTES} bytes`));
      });
      reply.on('error', reject);
      reply.on('end', () => resolve({ reply, text: Buffer.concat(chunks).toString() }));
    });
    sent.on('error', reject);
    sent.end(body);
  });
}
