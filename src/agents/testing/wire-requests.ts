import type { Wire } from './wire-replies.js';

// biome-ignore lint/suspicious/noExplicitAny: tests look freely into the JSON that was sent.
export type Json = any;

/** A request's conversation, the same for every wire format. */
export interface Conversation {
  system: string;
  /** The first user message. */
  user: string;
  /** How many turns the model has had: 0 in a trial's first request. */
  turn: number;
  calls: { id: string; name: string; arguments: string }[];
  replies: { id: string; text: string }[];
}

const textOf = (content: Json): string =>
  typeof content === 'string' ? content : (content ?? []).map((part: Json) => part.text ?? '').join('');

export function readConversation(wire: Wire, body: Json): Conversation {
  if (wire === 'completions') return readCompletionPrompt(body.prompt);
  const items: Json[] = body.messages ?? body.input;
  const parts = items.flatMap((item) => [item, item.tool_calls ?? [], item.content ?? []].flat());
  const byModel = (item: Json) =>
    item?.role === 'assistant' || /^(function_call|reasoning)$/.test(item?.type);
  return {
    system: textOf(body.system ?? items[0].content),
    user: textOf(items.find((item) => item.role === 'user').content),
    turn: items.filter((item, index) => byModel(item) && !byModel(items[index - 1])).length,
    calls: parts.flatMap((part) => {
      if (part.type === 'function') return { id: part.id, ...part.function };
      if (part.type === 'function_call')
        return { id: part.call_id, name: part.name, arguments: part.arguments };
      return part.type === 'tool_use'
        ? { id: part.id, name: part.name, arguments: JSON.stringify(part.input) }
        : [];
    }),
    replies: parts.flatMap((part) => {
      if (part.role === 'tool') return { id: part.tool_call_id, text: part.content };
      if (part.type === 'function_call_output') return { id: part.call_id, text: part.output };
      return part.type === 'tool_result' ? { id: part.tool_use_id, text: textOf(part.content) } : [];
    }),
  };
}

function readCompletionPrompt(prompt: string): Conversation {
  const messages = [...prompt.matchAll(/<\|start_of_role\|>(\w+)<\|end_of_role\|>(.*?)<\|end_of_text\|>/gs)];
  const by = (role: string) => messages.flatMap((match) => (match[1] === role ? (match[2] as string) : []));
  const tagged = (role: string, tag: string) =>
    by(role).flatMap((text) => text.match(new RegExp(`<${tag}>\n(.*)\n</${tag}>`, 's'))?.[1] ?? []);
  return {
    system: by('system')[0] ?? '',
    user: by('user')[0] ?? '',
    turn: by('assistant').length,
    calls: tagged('assistant', 'tool_call')
      .map((json) => JSON.parse(json))
      .map((call, index) => ({ id: `${index}`, name: call.name, arguments: JSON.stringify(call.arguments) })),
    replies: tagged('user', 'tool_response').map((text, index) => ({ id: `${index}`, text })),
  };
}
