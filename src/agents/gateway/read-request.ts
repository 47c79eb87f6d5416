import type { IncomingMessage } from 'node:http';
import { parseBody } from '../models/wire-body.js';
import { isJsonObject, type JsonObject } from '../toolbox.js';

/** Anthropic's own limit. */
const MAX_REQUEST_BYTES = 32 * 2 ** 20;
/** These only choose a version of the API. No other header is sent on, so none can carry a login or a host. */
const PASSED_HEADERS = ['anthropic-version', 'anthropic-beta', 'x-openai-internal-codex-responses-lite'];

export interface AgentRequest {
  body: JsonObject;
  headers: Record<string, string>;
}

/** An agent's request, or what is wrong with it. */
export async function readRequest(incoming: IncomingMessage): Promise<AgentRequest | string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of incoming) {
    bytes += chunk.length;
    if (bytes <= MAX_REQUEST_BYTES) chunks.push(chunk);
  }
  if (bytes > MAX_REQUEST_BYTES) return `the request is larger than ${MAX_REQUEST_BYTES / 2 ** 20} MiB`;
  const body = parseBody(Buffer.concat(chunks).toString());
  if (!isJsonObject(body)) return 'the request must be one JSON object, and not compressed';
  const headers = PASSED_HEADERS.flatMap((name) => {
    const value = incoming.headers[name];
    return typeof value === 'string' ? [[name, value]] : [];
  });
  return { body, headers: Object.fromEntries(headers) };
}
