import { objectsIn, parseBody } from '../models/wire-body.js';
import type { JsonObject } from '../toolbox.js';
import type { Api } from './routes.js';

/** The reply that a stream's events add up to, as it would be without streaming. Undefined if the stream broke off. */
export function assembleReply(api: Api, events: JsonObject[]): JsonObject | undefined {
  const failed = events.find(({ type, error }) => type === 'error' || error);
  if (failed) return { error: failed.error ?? failed };
  return { messages: assembleMessage, responses: assembleResponse, chat: assembleCompletion }[api](events);
}

/** Text is added to what came before, and any other value replaces it. */
function append(target: JsonObject, delta: JsonObject): void {
  for (const [name, value] of Object.entries(delta)) {
    const before = target[name];
    if (typeof value === 'string' && typeof before === 'string') target[name] = before + value;
    else if (value !== null) target[name] = value;
  }
}

function assembleMessage(events: JsonObject[]): JsonObject | undefined {
  const message: JsonObject = {};
  const usage: JsonObject = {};
  const blocks = new Map<unknown, JsonObject>();
  for (const event of events) {
    const [{ type: _, ...delta } = {}] = objectsIn(event.delta);
    if (event.type === 'message_start') Object.assign(message, event.message);
    if (event.type === 'message_delta') Object.assign(message, delta);
    if (event.type === 'content_block_start')
      blocks.set(event.index, { ...objectsIn(event.content_block)[0] });
    if (event.type === 'content_block_delta') append(blocks.get(event.index) ?? {}, delta);
    // Each count is the total so far.
    append(usage, objectsIn(objectsIn(event.message)[0]?.usage ?? event.usage)[0] ?? {});
  }
  if (!message.stop_reason) return undefined;
  const content = [...blocks.values()].map(({ partial_json: json, ...block }) =>
    json && typeof json === 'string' ? { ...block, input: parseBody(json) ?? json } : block,
  );
  return { ...message, content, usage };
}

const RESPONSE_ENDS: unknown[] = ['response.completed', 'response.incomplete', 'response.failed'];

function assembleResponse(events: JsonObject[]): JsonObject | undefined {
  const [response] = objectsIn(events.find(({ type }) => RESPONSE_ENDS.includes(type))?.response);
  // Some servers do not repeat the items in the last event.
  const items = events.filter(({ type }) => type === 'response.output_item.done').map(({ item }) => item);
  return response && (items.length > 0 ? { ...response, output: items } : response);
}

function assembleCompletion(events: JsonObject[]): JsonObject | undefined {
  const message: JsonObject = {};
  const calls = new Map<unknown, { id: unknown; function: JsonObject }>();
  const choices = events.flatMap((event) => objectsIn(event.choices));
  for (const { role: _, tool_calls, ...delta } of choices.flatMap((choice) => objectsIn(choice.delta))) {
    append(message, delta);
    for (const piece of objectsIn(tool_calls)) {
      const key = piece.index ?? piece.id;
      const call = calls.get(key) ?? { id: piece.id, function: {} };
      const [{ name, ...rest } = {}] = objectsIn(piece.function ?? piece.custom);
      call.function.name ||= name;
      append(call.function, rest);
      calls.set(key, call);
    }
  }
  const last = choices.findLast(({ finish_reason }) => finish_reason);
  const usage = events.findLast((event) => event.usage)?.usage;
  return last && { choices: [{ ...last, message: { ...message, tool_calls: [...calls.values()] } }], usage };
}
