import { CHAT_STREAM } from './chat-stream.js';
import { CONVERSE_STREAM } from './converse-stream.js';
import { GEMINI_STREAM } from './gemini-stream.js';
import { MESSAGES_STREAM } from './messages-stream.js';
import { RESPONSES_STREAM } from './responses-stream.js';
import type { WireStream } from './wire-stream.js';

const WIRE_STREAMS = [CHAT_STREAM, MESSAGES_STREAM, RESPONSES_STREAM, GEMINI_STREAM, CONVERSE_STREAM];

/** How the API at this address streams, if it does. */
export function wireStreamAt(url: string): WireStream | undefined {
  const { pathname } = new URL(url);
  return WIRE_STREAMS.find(({ path }) => path.test(pathname));
}
