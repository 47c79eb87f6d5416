import type { ToolReply } from '../episode.js';
import { readArguments, type ToolCall } from '../toolbox.js';
import type { TraceEvent } from '../trace.js';
import type { Answer } from './ask.js';
import type { Message } from './model.js';
import { keepReasoning } from './reasoning-fields.js';

type AssistantPart = Extract<Message, { role: 'assistant' }>['content'][number];

export interface AssistantTurn {
  text: string;
  reasoning: string;
  calls: ToolCall[];
  /** The turn as it goes back to the model, with its reasoning blocks and their signatures. */
  message: Message;
}

/** `usedIds` holds the ids of the episode's earlier calls, and gains this turn's. */
export function readTurn({ content, body }: Answer, usedIds: Set<string>): AssistantTurn {
  const calls: ToolCall[] = [];
  const parts: AssistantPart[] = [];
  for (const part of content) {
    const providerOptions = part.providerMetadata;
    if (part.type === 'reasoning' || (part.type === 'text' && part.text.trim())) {
      parts.push({ type: part.type, text: part.text, providerOptions });
    } else if (part.type === 'tool-call' && !part.providerExecuted) {
      const toolCallId = uniqueId(part.toolCallId, usedIds);
      const call = { id: toolCallId, name: part.toolName, ...readArguments(part.input) };
      calls.push(call);
      parts.push({
        type: 'tool-call',
        toolCallId,
        toolName: wireName(call),
        input: call.input,
        providerOptions,
      });
    }
  }
  const joined = (type: 'text' | 'reasoning'): string =>
    parts.flatMap((part) => (part.type === type && part.text ? part.text : [])).join('\n');
  const turn = { text: joined('text'), reasoning: joined('reasoning'), calls };
  // Servers refuse an empty message, and some chat templates refuse two user messages in a row.
  if (!turn.text && calls.length === 0) parts.push({ type: 'text', text: '(no reply)' });
  return { ...turn, message: { role: 'assistant', content: parts, providerOptions: keepReasoning(body) } };
}

/** Some servers give every call the same id, or none. Ours have nine letters and digits, as Mistral's template demands. */
function uniqueId(given: string, usedIds: Set<string>): string {
  let id = given;
  for (let number = usedIds.size + 1; !id || usedIds.has(id); number++) {
    id = `call${String(number).padStart(5, '0')}`;
  }
  usedIds.add(id);
  return id;
}

/** A made-up name such as `repo.read` would have the whole history refused. */
function wireName({ name }: ToolCall): string {
  return name.replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed';
}

export function userMessage(text: string): Message {
  return { role: 'user', content: [{ type: 'text', text }] };
}

export function replyMessage(call: ToolCall, { text, error }: ToolReply): Message {
  const output = { type: error ? ('error-text' as const) : ('text' as const), value: text || '(no output)' };
  return {
    role: 'tool',
    content: [{ type: 'tool-result', toolCallId: call.id, toolName: wireName(call), output }],
  };
}

type ReplyEvent = Extract<TraceEvent, { type: 'assistant' }>;

/** A model's turn as the trace records it. */
export function replyEvent(
  { text, reasoning, calls }: Pick<ReturnType<typeof readTurn>, 'text' | 'reasoning' | 'calls'>,
  usage: ReplyEvent['usage'],
): ReplyEvent {
  return {
    type: 'assistant',
    text,
    ...(reasoning && { reasoning }),
    calls: calls.map(({ id, name, input, unreadable }) => ({
      id,
      name,
      arguments: unreadable?.text ?? input,
    })),
    usage,
  };
}
