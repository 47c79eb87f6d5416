import type { JsonObject } from '../../toolbox.js';
import { objectsIn } from '../wire-body.js';
import type { Assembled, WireStream } from './wire-stream.js';

/** OpenAI's responses, whose last event holds the whole reply. */
export const RESPONSES_STREAM: WireStream = { path: /\/responses$/, fields: { stream: true }, assemble };

const LAST_EVENT = /^response\.(completed|incomplete|failed)$/;

function assemble(events: JsonObject[]): Assembled {
  const last = events.findLast(({ type }) => LAST_EVENT.test(String(type)));
  const [response] = objectsIn(last?.response);
  const failure = events.find(({ type, error }) => type === 'error' || error);
  const error = failure && (failure.error ?? failure);
  if (!response) {
    // The pieces are kept only to estimate what the reply has cost.
    const output = events.map(({ delta }) => (typeof delta === 'string' ? delta : '')).join('');
    return { body: { output, error }, complete: error !== undefined };
  }
  // Some servers leave out of the last event the items that they have sent already.
  const items = events.flatMap(({ type, item }) =>
    type === 'response.output_item.done' ? objectsIn(item) : [],
  );
  const output = objectsIn(response.output).length > 0 ? response.output : items;
  return { body: { ...response, output, error: response.error ?? error }, complete: true };
}
