import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parseAntaresReply, renderAntaresPrompt } from './antares-format.js';
import { replyMessage, userMessage } from './history.js';
import type { Message } from './model.js';

const call = (json: string) => `<tool_call>${json}</tool_call>`;
const LS = '{"name": "terminal", "arguments": {"command": "ls"}}';
const ls = { name: 'terminal', arguments: '{"command":"ls"}' };

/** Text that is rich in the format's own signs. */
const awkward = fc.string({
  unit: fc.constantFrom(
    ...['<tool_call>', '</tool_call>', '</think>', '<|end_of_text|>', '<|start_of_role|>', '"name":', '$&'],
    ...'{}"\\\n ,aé',
  ),
});

it('writes the conversation in the role format', () => {
  const input = { command: 'ls', paths: ['a', 'b'] };
  const prompt: Message[] = [
    { role: 'system', content: 'S' },
    userMessage('U'),
    { role: 'assistant', content: [{ type: 'tool-call', toolCallId: '1', toolName: 't', input }] },
    replyMessage({ id: '1', name: 't', input }, { text: 'a.js' }),
  ];
  const tools = [{ type: 'function' as const, name: 't', description: 'Costs $&', inputSchema: {} }];
  expect(renderAntaresPrompt({ prompt, tools }, '<tools>\n{tools}\n</tools>\n')).toBe(
    `<|start_of_role|>system<|end_of_role|>S

<tools>
{"type": "function", "function": {"name": "t", "description": "Costs $&", "parameters": {}}}
</tools><|end_of_text|>
<|start_of_role|>user<|end_of_role|>U<|end_of_text|>
<|start_of_role|>assistant<|end_of_role|><tool_call>
{"name": "t", "arguments": {"command": "ls", "paths": ["a", "b"]}}
</tool_call><|end_of_text|>
<|start_of_role|>user<|end_of_role|>
<tool_response>
a.js
</tool_response><|end_of_text|>
<|start_of_role|>assistant<|end_of_role|><think>
`,
  );
});

it.each([
  [`Plan.\n</think>\nNow.\n${call(LS)}`, { reasoning: 'Plan.', text: 'Now.', call: ls }],
  [`Never closed ${call(LS)}`, { reasoning: 'Never closed', text: '', call: ls }],
  [`</think><tool_call>\n${LS}`, { reasoning: '', text: '', call: ls }],
  [`${call(LS)}${call('{"name": "other"}')}`, { reasoning: '', text: '', call: ls }],
  [`${call('{"name": "bad", ')}${call(LS)}`, expect.objectContaining({ call: ls })],
  [call(JSON.stringify(ls)), { reasoning: '', text: '', call: ls }],
  [call('{"name": "done"}'), { reasoning: '', text: '', call: { name: 'done', arguments: '{}' } }],
  ['I could use <tool_call> tags.</think>No.', { reasoning: 'I could use <tool_call> tags.', text: 'No.' }],
])('reads %j', (completion, reply) => expect(parseAntaresReply(completion)).toEqual(reply));

it('reads back any call, whatever its strings hold and whatever follows', () => {
  fc.assert(
    fc.property(fc.dictionary(awkward, fc.oneof(awkward, fc.jsonValue())), awkward, (input, tail) => {
      const { call: read } = parseAntaresReply(
        `Hm.</think>${call(JSON.stringify({ name: 't', arguments: input }))}${tail}`,
      );
      expect(read).toEqual({ name: 't', arguments: JSON.stringify(input) });
    }),
  );
});

it('finds the valid call after any broken text', () => {
  fc.assert(
    fc.property(awkward, (noise) => void expect(parseAntaresReply(`${noise}!${call(LS)}`).call).toEqual(ls)),
  );
});

it('lets no text begin or end a message', () => {
  fc.assert(
    fc.property(awkward, (text) => {
      const prompt = [userMessage(text), replyMessage({ id: '1', name: 't', input: {} }, { text })];
      const rendered = renderAntaresPrompt({ prompt, tools: [] }, '');
      expect(rendered.match(/<\|(start_of_role|end_of_text)\|>/g)).toHaveLength(5);
    }),
  );
});

it('copes with a model that repeats itself to its limit', () => {
  expect(parseAntaresReply('<tool_call>{"'.repeat(10_000)).call).toBeUndefined();
});
