import type { JsonObject } from '../../toolbox.js';
import { objectsIn, parseBody } from '../wire-body.js';
import { type Assembled, joined, stated, type WireStream } from './wire-stream.js';

/** Anthropic's messages. */
export const MESSAGES_STREAM: WireStream = { path: /\/messages$/, fields: { stream: true }, assemble };

function assemble(events: JsonObject[]): Assembled {
  const body: JsonObject = {};
  const usage: JsonObject = {};
  const blocks = new Map<unknown, JsonObject>();
  for (const event of events) {
    const [message = {}] = objectsIn(event.message);
    const [delta = {}] = objectsIn(event.delta);
    // The counts of a later event are totals, and replace the earlier ones.
    Object.assign(usage, stated(objectsIn(event.usage ?? message.usage)[0]));
    if (event.error) body.error = event.error;
    if (event.type === 'message_start') Object.assign(body, message);
    if (event.type === 'message_delta') Object.assign(body, stated(delta));
    if (event.type === 'content_block_start')
      blocks.set(event.index, { ...objectsIn(event.content_block)[0] });
    const block = blocks.get(event.index);
    if (event.type !== 'content_block_delta' || !block) continue;
    for (const name of ['text', 'thinking', 'signature', 'partial_json']) {
      if (name in delta) block[name] = joined(block[name], delta[name]);
    }
  }
  return {
    body: { ...body, content: [...objectsIn(body.content), ...[...blocks.values()].map(withInput)], usage },
    complete: Boolean(body.error || body.stop_reason) || events.some(({ type }) => type === 'message_stop'),
  };
}

/** Arguments that are not JSON stay text, so that the model hears of its mistake. */
function withInput({ partial_json: text, ...block }: JsonObject): JsonObject {
  return typeof text === 'string' && text ? { ...block, input: parseBody(text) ?? text } : block;
}
