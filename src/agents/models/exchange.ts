import type { Dispatcher } from 'undici';
import { errorCode, errorMessage } from '../../errors/index.js';
import { timerMs } from '../timer-ms.js';
import type { JsonObject } from '../toolbox.js';
import { dispatcherFor } from './dispatcher.js';
import type { Endpoint } from './endpoint.js';
import { ModelFault } from './model-fault.js';
import { type EventReader, openEventReader, type ServerEvent } from './streams/event-reader.js';

const DROPPED = ['ECONNRESET', 'EPIPE', 'UND_ERR_SOCKET', 'UND_ERR_RES_CONTENT_LENGTH_MISMATCH'];

export interface PostRequest {
  /** The endpoint's address and a path. */
  url: string;
  body: string;
  headers?: Record<string, string>;
  signal?: AbortSignal;
  /** Hears each server-sent event as it comes, before any key in it is redacted. */
  onEvent?(event: ServerEvent): void;
}

export interface Exchange {
  status: number;
  headers: Dispatcher.ResponseData['headers'];
  /** Those of a streamed reply. Any other reply has `text`. */
  events: JsonObject[];
  text: string;
  /** What ended a stream before the server did. */
  cut?: ModelFault;
}

/**
 * Sends one request, and listens until the reply ends or falls silent. Node's fetch is not used: it gives up
 * after 300 s whatever the time limit is, and follows a redirect to another host with an x-api-key header.
 */
export async function exchange(endpoint: Endpoint, request: PostRequest): Promise<Exchange> {
  const url = new URL(request.url);
  url.search = [url.search.slice(1), endpoint.query.slice(1)].filter(Boolean).join('&');
  const dispatcher = await dispatcherFor(url);
  const signature = await endpoint.sign?.(url, request.body);
  const { request: send } = await import('undici');

  request.signal?.throwIfAborted();
  const cancel = new AbortController();
  const abort = (): void => cancel.abort();
  const silence = setTimeout(abort, timerMs(endpoint.silenceSeconds));
  request.signal?.addEventListener('abort', abort);
  let reply: Dispatcher.ResponseData | undefined;
  let reader: EventReader | undefined;
  try {
    reply = await send(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...request.headers, ...endpoint.headers, ...signature },
      body: request.body,
      signal: cancel.signal,
      dispatcher,
    });
    silence.refresh();
    reader = await openEventReader(String(reply.headers['content-type']), request.onEvent);
    for await (const bytes of reply.body) {
      silence.refresh();
      reader.feed(bytes);
    }
    return { status: reply.statusCode, headers: reply.headers, text: reader.end(), events: reader.events };
  } catch (error) {
    request.signal?.throwIfAborted();
    const began = reader !== undefined && reader.events.length > 0;
    const cut = cancel.signal.aborted
      ? silenceFault(endpoint.silenceSeconds, began)
      : connectionFault(error, reply !== undefined);
    if (!reply || !reader || !began) throw cut;
    return { status: reply.statusCode, headers: reply.headers, text: '', events: reader.events, cut };
  } finally {
    clearTimeout(silence);
    request.signal?.removeEventListener('abort', abort);
  }
}

function silenceFault(seconds: number, began: boolean): ModelFault {
  const cause = began ? `the reply stalled for ${seconds} s` : `no reply within ${seconds} s`;
  return new ModelFault('silence', `${cause}; --request-timeout raises the limit`);
}

function connectionFault(error: unknown, connected: boolean): ModelFault {
  const code = errorCode(error);
  // The system's codes are well known, and undici's own say less than its messages.
  const detail = code?.startsWith('E') ? code : errorMessage(error);
  if (connected || DROPPED.includes(code ?? '')) {
    return new ModelFault('transient', `the connection dropped (${detail})`);
  }
  return new ModelFault('unreachable', `no reply from the server (${detail})`);
}
