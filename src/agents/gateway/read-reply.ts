import type { Generation } from '../models/model.js';
import { objectsIn } from '../models/wire-body.js';
import type { JsonObject } from '../toolbox.js';
import type { Api } from './routes.js';
import { textOf } from './wire-text.js';

type Part = Generation['content'][number];

/**
 * A whole reply in the terms that prices and traces use. The SDK's readers are not used: they refuse a
 * reply with an item that they do not know, and an agent may be newer than they are.
 */
export function readReply(api: Api, body: JsonObject): Generation {
  const [choice = {}] = objectsIn(body.choices);
  const [incomplete] = objectsIn(body.incomplete_details);
  const raw = textOf(body.stop_reason ?? choice.finish_reason ?? incomplete?.reason);
  const cutOff = ['max_tokens', 'max_output_tokens', 'length'].includes(raw);
  const parts =
    api === 'chat' ? chatParts(choice) : objectsIn(body.content ?? body.output).flatMap(itemParts);
  const [usage = {}] = objectsIn(body.usage);
  return {
    content: parts,
    finishReason: { unified: cutOff ? 'length' : 'stop', raw },
    usage: api === 'messages' ? anthropicUsage(usage) : openaiUsage(usage),
    warnings: [],
    response: { body },
  };
}

function call(id: unknown, name: unknown, given: unknown): Part {
  const input = typeof given === 'string' ? given : JSON.stringify(given ?? {});
  return { type: 'tool-call', toolCallId: textOf(id), toolName: textOf(name), input };
}

/** A block of Messages, or an item of Responses. */
function itemParts(item: JsonObject): Part[] {
  const { type } = item;
  if (type === 'text' || type === 'message')
    return [{ type: 'text', text: textOf(item.text ?? item.content) }];
  if (type === 'thinking') return [{ type: 'reasoning', text: textOf(item.thinking) }];
  if (type === 'reasoning')
    return [{ type: 'reasoning', text: textOf(item.content) || textOf(item.summary) }];
  if (type === 'tool_use') return [call(item.id, item.name, item.input)];
  if (!textOf(type).endsWith('_call')) return [];
  const given = item.arguments ?? item.input ?? item.action ?? item.operation;
  return [call(item.call_id, item.name ?? textOf(type).replace(/_call$/, ''), given)];
}

function chatParts(choice: JsonObject): Part[] {
  const [message = {}] = objectsIn(choice.message);
  const calls = objectsIn(message.tool_calls).map((made) => {
    const [called = {}] = objectsIn(made.function ?? made.custom);
    return call(made.id, called.name, called.arguments ?? called.input);
  });
  return [
    { type: 'reasoning', text: textOf(message.reasoning_content ?? message.reasoning) },
    { type: 'text', text: textOf(message.content ?? message.refusal) },
    ...calls,
  ];
}

function count(field: unknown): number | undefined {
  return typeof field === 'number' ? field : undefined;
}

/** Anthropic's input leaves out the cache, and its totals leave out the work of compacting a history. */
function anthropicUsage(usage: JsonObject): Generation['usage'] {
  const compactions = objectsIn(usage.iterations).filter(({ type }) => type === 'compaction');
  const sum = (name: string): number =>
    [usage, ...compactions].reduce((total, step) => total + (count(step[name]) ?? 0), 0);
  const noCache = sum('input_tokens');
  const cacheRead = sum('cache_read_input_tokens');
  const cacheWrite = sum('cache_creation_input_tokens');
  const total = count(usage.input_tokens) === undefined ? undefined : noCache + cacheRead + cacheWrite;
  return {
    inputTokens: { total, noCache, cacheRead, cacheWrite },
    outputTokens: { total: sum('output_tokens'), text: undefined, reasoning: undefined },
  };
}

function openaiUsage(usage: JsonObject): Generation['usage'] {
  const [input = {}] = objectsIn(usage.input_tokens_details ?? usage.prompt_tokens_details);
  const [output = {}] = objectsIn(usage.output_tokens_details ?? usage.completion_tokens_details);
  return {
    inputTokens: {
      total: count(usage.input_tokens ?? usage.prompt_tokens),
      noCache: undefined,
      cacheRead: count(input.cached_tokens),
      cacheWrite: count(input.cache_write_tokens),
    },
    outputTokens: {
      total: count(usage.output_tokens ?? usage.completion_tokens),
      text: undefined,
      reasoning: count(output.reasoning_tokens),
    },
  };
}
