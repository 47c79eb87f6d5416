import { isJsonObject, type JsonObject } from '../../toolbox.js';
import { objectsIn } from '../wire-body.js';
import { type Assembled, DONE, joined, stated, type WireStream } from './wire-stream.js';

/** Chat completions, and the raw completions that stream in the same envelope. */
export const CHAT_STREAM: WireStream = {
  path: /\/completions$/,
  fields: { stream: true, stream_options: { include_usage: true } },
  assemble,
};

function assemble(events: JsonObject[]): Assembled {
  const body: JsonObject = {};
  const choice: JsonObject = { index: 0 };
  const message: JsonObject = { role: 'assistant', content: null };
  const calls: JsonObject[] = [];
  for (const { choices, ...rest } of events) {
    // Groq counts tokens in a field of its own.
    Object.assign(body, stated({ usage: objectsIn(rest.x_groq)[0]?.usage }), stated(rest));
    const first = objectsIn(choices).find(({ index }) => !index) ?? {};
    const { delta, message: whole, text, usage, ...ending } = stated(first);
    if (usage) body.usage = usage;
    if (text !== undefined) choice.text = joined(choice.text, text);
    Object.assign(choice, ending, { finish_reason: ending.finish_reason || choice.finish_reason });
    const { role: _, tool_calls, ...fields } = stated(objectsIn(delta ?? whole)[0]);
    for (const [name, piece] of Object.entries(fields)) message[name] = extended(name, message[name], piece);
    for (const piece of objectsIn(tool_calls)) addToCalls(calls, piece);
  }
  if (calls.length > 0) message.tool_calls = calls.map(({ index: _, ...call }) => call);
  const answered = events.some(({ choices }) => objectsIn(choices).length > 0);
  return {
    body: { ...body, choices: answered ? [{ ...choice, message }] : [] },
    complete: Boolean(choice.finish_reason || body.error) || events.includes(DONE),
  };
}

/** One field of the message with its next piece. */
function extended(name: string, sofar: unknown, piece: unknown): unknown {
  if (Array.isArray(sofar) || Array.isArray(piece)) {
    // Mistral's content is a list while the model thinks, and text afterwards.
    const listed = (value: unknown): JsonObject[] =>
      name === 'content' && typeof value === 'string' && value
        ? [{ type: 'text', text: value }]
        : objectsIn(value);
    return listed(piece).reduce(addToParts, listed(sofar));
  }
  if (isJsonObject(sofar) && isJsonObject(piece)) return { ...sofar, ...piece };
  return typeof piece === 'string' ? joined(sofar, piece) : piece;
}

/** The fields of a part, such as one of OpenRouter's `reasoning_details`, that come in pieces. */
const GROWING_FIELDS = ['text', 'summary', 'thinking'];
const GROWING_PART = /^(reasoning\.(text|summary)|text|thinking)$/;

/** A signature covers a whole block of reasoning, so the block's pieces must become one part again. */
function addToParts(parts: JsonObject[], piece: JsonObject): JsonObject[] {
  const last = parts.at(-1);
  const continues = last && last.type === piece.type && last.index === piece.index && !last.signature;
  if (!continues || !GROWING_PART.test(String(piece.type))) return [...parts, piece];
  const merged = { ...last };
  for (const [name, value] of Object.entries(stated(piece))) {
    merged[name] = GROWING_FIELDS.includes(name) ? extended(name, last[name], value) : value;
  }
  return [...parts.slice(0, -1), merged];
}

function addToCalls(calls: JsonObject[], piece: JsonObject): void {
  const { function: given, id, ...rest } = stated(piece);
  const { name, arguments: text } = objectsIn(given)[0] ?? {};
  let call = calls.findLast(({ index }) => rest.index === undefined || index === rest.index);
  // Gemini's compatible API and Ollama give several calls one index, or none.
  const beginsAnother = name && (id && call?.id ? id !== call.id : rest.index === undefined);
  if (!call || beginsAnother) {
    call = { type: 'function' };
    calls.push(call);
  }
  const [sofar = {}] = objectsIn(call.function);
  const more = isJsonObject(text) ? JSON.stringify(text) : text;
  Object.assign(call, rest, {
    type: 'function',
    id: call.id || id,
    function: { name: sofar.name || name, arguments: joined(sofar.arguments, more) },
  });
}
