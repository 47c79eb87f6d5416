import type { Wire } from './wire-replies.js';
import type { Json } from './wire-requests.js';

/** The events in which an API streams the reply `whole`. Each text comes in two pieces. */
export function wireEvents(wire: Wire, whole: Json): Json[] {
  if (wire === 'messages') return messagesEvents(whole);
  return wire === 'responses' ? responsesEvents(whole) : chatEvents(whole);
}

/** As server-sent events. */
export function eventStream(events: Json[]): string {
  const lines = (event: Json) =>
    `${event.type ? `event: ${event.type}\n` : ''}data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`;
  return events.map(lines).join('');
}

function halves(text: string | null | undefined): string[] {
  const characters = [...(text ?? '')];
  const middle = Math.ceil(characters.length / 2);
  return [characters.slice(0, middle).join(''), characters.slice(middle).join('')].filter(Boolean);
}

function chatEvents({ choices: [{ message, text, finish_reason }], usage, ...head }: Json): Json[] {
  const chunk = (choice: object) => ({ ...head, choices: [{ index: 0, finish_reason: null, ...choice }] });
  const deltas = message && [
    { role: 'assistant' },
    ...halves(message.reasoning_content).map((reasoning_content) => ({ reasoning_content })),
    ...halves(message.content).map((content) => ({ content })),
    ...(message.tool_calls ?? []).flatMap((call: Json, index: number) => [
      { tool_calls: [{ ...call, index, function: { name: call.function.name, arguments: '' } }] },
      ...halves(call.function.arguments).map((piece) => ({
        tool_calls: [{ index, function: { arguments: piece } }],
      })),
    ]),
  ];
  const pieces =
    deltas?.map((delta: object) => ({ delta })) ?? halves(text).map((piece) => ({ text: piece }));
  const last = { ...(message ? { delta: {} } : { text: '' }), finish_reason };
  return [...[...pieces, last].map(chunk), { ...head, choices: [], usage }, '[DONE]'];
}

function messagesEvents({ content, stop_reason, usage, ...head }: Json): Json[] {
  const blocks = content.flatMap((block: Json, index: number) => {
    const { text, thinking, signature, input } = block;
    const json = typeof input === 'string' ? input : JSON.stringify(input);
    const deltas = [
      ...halves(text).map((piece) => ({ type: 'text_delta', text: piece })),
      ...halves(thinking).map((piece) => ({ type: 'thinking_delta', thinking: piece })),
      ...(signature ? [{ type: 'signature_delta', signature }] : []),
      ...halves(json).map((piece) => ({ type: 'input_json_delta', partial_json: piece })),
    ];
    const empty: Json = {
      text: { text: '' },
      thinking: { thinking: '', signature: '' },
      tool_use: { input: {} },
    };
    return [
      { type: 'content_block_start', index, content_block: { ...block, ...empty[block.type] } },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ];
  });
  const message = { ...head, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } };
  return [
    { type: 'message_start', message },
    { type: 'ping' },
    ...blocks,
    {
      type: 'message_delta',
      delta: { stop_reason, stop_sequence: null },
      usage: { output_tokens: usage.output_tokens },
    },
    { type: 'message_stop' },
  ];
}

function responsesEvents(whole: Json): Json[] {
  const { input_tokens, output_tokens } = whole.usage;
  const usage = {
    output_tokens_details: { reasoning_tokens: 0 },
    total_tokens: input_tokens + output_tokens,
    ...whole.usage,
  };
  const items = whole.output.flatMap((item: Json, output_index: number) => {
    const at = { item_id: item.id, output_index };
    const empty: Json = { message: { content: [] }, function_call: { arguments: '' } };
    return [
      { type: 'response.output_item.added', output_index, item: { ...item, ...empty[item.type] } },
      ...halves(item.content?.[0].text).map((delta) => ({
        type: 'response.output_text.delta',
        ...at,
        content_index: 0,
        delta,
      })),
      ...halves(item.arguments).map((delta) => ({
        type: 'response.function_call_arguments.delta',
        ...at,
        delta,
      })),
      { type: 'response.output_item.done', output_index, item },
    ];
  });
  return [
    { type: 'response.created', response: { ...whole, status: 'in_progress', output: [], usage: null } },
    ...items,
    { type: 'response.completed', response: { ...whole, usage } },
  ].map((event, sequence_number) => ({ ...event, sequence_number }));
}
