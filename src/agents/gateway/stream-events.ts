import { objectsIn } from '../models/wire-body.js';
import type { JsonObject } from '../toolbox.js';
import type { Api } from './routes.js';

/** `held` is whatever is not known to be prose or the frame around it, and so may be a call, an error or the end. */
export type EventKind = 'prose' | 'frame' | 'held';

const PROSE_ITEMS: unknown[] = ['text', 'thinking', 'redacted_thinking', 'message', 'reasoning'];
const MESSAGES_FRAME: unknown[] = ['message_start', 'content_block_stop', 'ping'];
const RESPONSES_FRAME: unknown[] = [
  'response.created',
  'response.queued',
  'response.in_progress',
  'keepalive',
];
const RESPONSES_PROSE = /^response\.(output_text|content_part|reasoning\w*)\./;

function itemKind(item: unknown): EventKind {
  return PROSE_ITEMS.includes(objectsIn(item)[0]?.type) ? 'frame' : 'held';
}

export const KIND_OF: Record<Api, (event: JsonObject) => EventKind> = {
  messages({ type, content_block, message }) {
    if (objectsIn(objectsIn(message)[0]?.content).length > 0) return 'held';
    if (type === 'content_block_start') return itemKind(content_block);
    if (type === 'content_block_delta') return 'prose';
    return MESSAGES_FRAME.includes(type) ? 'frame' : 'held';
  },
  responses({ type, item }) {
    if (item) return itemKind(item);
    if (typeof type === 'string' && RESPONSES_PROSE.test(type))
      return type.endsWith('.delta') ? 'prose' : 'frame';
    return RESPONSES_FRAME.includes(type) ? 'frame' : 'held';
  },
  chat({ choices, error }) {
    const [choice = {}] = objectsIn(choices);
    const [delta = {}] = objectsIn(choice.delta);
    const calls = objectsIn(delta.tool_calls).length > 0 || delta.function_call;
    if (error || calls || choice.finish_reason) return 'held';
    return delta.content || delta.reasoning_content || delta.reasoning ? 'prose' : 'frame';
  },
};

const GROWING_FIELDS = [
  'delta',
  'text',
  'thinking',
  'partial_json',
  'content',
  'reasoning',
  'reasoning_content',
  'arguments',
];

/** What an event adds to the reply's text, reasoning or arguments. */
export function pieceOf(event: JsonObject): string {
  const deltas = [event, ...objectsIn(event.choices)].flatMap(({ delta }) => objectsIn(delta));
  const calls = deltas
    .flatMap(({ tool_calls }) => objectsIn(tool_calls))
    .flatMap((call) => objectsIn(call.function));
  return [{ delta: event.delta }, ...deltas, ...calls]
    .flatMap((holder: JsonObject) => GROWING_FIELDS.map((name) => holder[name]))
    .filter((piece) => typeof piece === 'string')
    .join('');
}
