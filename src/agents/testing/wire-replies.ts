export type Wire = 'chat' | 'responses' | 'messages' | 'completions';

export interface ScriptedCall {
  name: string;
  /** A string goes on the wire as it is, so it can be broken JSON. */
  arguments?: unknown;
  id?: string;
  /** On the responses API, the group of tools that the name belongs to. */
  namespace?: string;
}

export interface ScriptedTurn {
  text?: string;
  reasoning?: string;
  calls?: ScriptedCall[];
  finishReason?: string;
  /** `input` includes `cached` and `cacheWrite`. The default is 100 in and 10 out. */
  usage?: { input: number; output: number; cached?: number; cacheWrite?: number };
}

/** The body of a successful reply. `serial` makes its ids unique. */
export function wireReply(wire: Wire, turn: ScriptedTurn, serial: number): object {
  const { text, reasoning, finishReason } = turn;
  const { input, output, cached = 0, cacheWrite = 0 } = turn.usage ?? { input: 100, output: 10 };
  const calls = (turn.calls ?? []).map(({ name, arguments: given = {}, id, namespace }, index) => ({
    id: id ?? `call_${serial}_${index}`,
    name,
    namespace,
    given,
    json: typeof given === 'string' ? given : JSON.stringify(given),
  }));
  const head = { id: `reply_${serial}`, model: 'scripted' };
  const usage = {
    prompt_tokens: input,
    completion_tokens: output,
    total_tokens: input + output,
    prompt_tokens_details: { cached_tokens: cached },
  };

  if (wire === 'chat') {
    const toolCalls = calls.map(({ id, name, json }) => ({
      id,
      type: 'function',
      function: { name, arguments: json },
    }));
    const message = {
      role: 'assistant',
      content: text ?? null,
      reasoning_content: reasoning,
      tool_calls: calls.length > 0 ? toolCalls : undefined,
    };
    const finish_reason = finishReason ?? (calls.length > 0 ? 'tool_calls' : 'stop');
    return {
      ...head,
      object: 'chat.completion',
      created: 1,
      choices: [{ index: 0, message, finish_reason }],
      usage,
    };
  }

  if (wire === 'completions') {
    const tags = calls.map(
      ({ name, json }) => `<tool_call>{"name": "${name}", "arguments": ${json}}</tool_call>`,
    );
    const completion = `${reasoning ?? ''}\n</think>\n${text ?? ''}${tags.join('\n')}`;
    const choices = [{ index: 0, text: completion, finish_reason: finishReason ?? 'stop' }];
    return { ...head, object: 'text_completion', created: 1, choices, usage };
  }

  if (wire === 'messages') {
    const content = [
      reasoning && { type: 'thinking', thinking: reasoning, signature: `signature_${serial}` },
      text && { type: 'text', text },
      ...calls.map(({ id, name, given }) => ({ type: 'tool_use', id, name, input: given })),
    ];
    return {
      ...head,
      type: 'message',
      role: 'assistant',
      content: content.filter(Boolean),
      stop_reason: finishReason ?? (calls.length > 0 ? 'tool_use' : 'end_turn'),
      stop_sequence: null,
      usage: {
        input_tokens: input - cached - cacheWrite,
        cache_read_input_tokens: cached,
        cache_creation_input_tokens: cacheWrite,
        output_tokens: output,
      },
    };
  }

  const items = [
    reasoning && {
      type: 'reasoning',
      id: `rs_${serial}`,
      summary: [{ type: 'summary_text', text: reasoning }],
      encrypted_content: `signature_${serial}`,
    },
    text && {
      type: 'message',
      id: `msg_${serial}`,
      role: 'assistant',
      status: 'completed',
      content: [{ type: 'output_text', text, annotations: [] }],
    },
    ...calls.map(({ id, name, namespace, json }, index) => ({
      type: 'function_call',
      id: `fc_${serial}_${index}`,
      call_id: id,
      name,
      namespace,
      arguments: json,
      status: 'completed',
    })),
  ];
  return {
    ...head,
    object: 'response',
    created_at: 1,
    status: 'completed',
    output: items.filter(Boolean),
    usage: { input_tokens: input, input_tokens_details: { cached_tokens: cached }, output_tokens: output },
  };
}
