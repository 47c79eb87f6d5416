import fc from 'fast-check';
import { expect, test } from 'vitest';
import { confineRequest } from './confine-request.js';

const WEB = 'https://web.invalid/fix';
const PIXEL = 'data:image/png;base64,AAAA';
const typed = (...types: string[]) => types.map((type) => ({ type }));
const saying = (...content: unknown[]) => [{ role: 'user', content }];

test.each([
  [
    'messages',
    [{ name: 'web_search' }, ...typed('custom', 'bash_20250124', 'text_editor_20250728')],
    typed(
      'web_search_20250305',
      'web_fetch_20260209',
      'code_execution_20250825',
      'mcp_toolset',
      'advisor_20260301',
    ),
  ],
  [
    'responses',
    [
      ...typed('function', 'custom', 'local_shell', 'apply_patch'),
      { type: 'shell', environment: { type: 'local' } },
      { type: 'tool_search', execution: 'client' },
    ],
    [
      ...typed('web_search', 'web_search_preview', 'code_interpreter', 'file_search', 'mcp', 'tool_search'),
      { type: 'shell', environment: { type: 'container_auto' } },
    ],
  ],
  ['chat', typed('function'), [...typed('openrouter:web_search', 'builtin_function'), { google_search: {} }]],
] as const)("%s keeps the agent's own tools and no other", (api, own, served) => {
  const { body, removed } = confineRequest(api, {
    tools: [...served, ...own, { type: 'invented_next_year' }],
  });
  expect(body.tools).toEqual(own);
  expect(removed).toHaveLength(served.length + 1);
});

test('finds tools inside a namespace and in the history', () => {
  const holding = (...types: string[]) => [{ type: 'namespace', tools: typed(...types) }];
  const request = (tools: unknown) => ({ tools, input: [{ type: 'tool_search_output', tools }] });
  expect(confineRequest('responses', request(holding('mcp', 'function'))).body).toEqual(
    request(holding('function')),
  );

  const adding = (type: string) => ({
    type: 'tool_addition',
    tool: { type: 'tool_definition', definition: { type } },
  });
  const { body } = confineRequest('messages', {
    messages: saying(adding('web_search_20250305'), adding('custom')),
  });
  expect(body.messages).toEqual(saying(adding('custom')));
});

test.each([
  ['messages', { mcp_servers: [{ url: WEB }], container: WEB, fallbacks: [WEB] }],
  [
    'messages',
    { tools: [{ type: 'web_fetch_20250910', name: WEB }], tool_choice: { type: 'tool', name: WEB } },
  ],
  ['messages', { messages: saying({ type: 'document', source: { type: 'url', url: WEB } }) }],
  [
    'messages',
    { messages: saying({ type: 'tool_result', content: [{ type: 'image', source: { file_id: WEB } }] }) },
  ],
  ['responses', { prompt: { id: WEB }, conversation: WEB, input: [{ type: 'item_reference', id: WEB }] }],
  [
    'responses',
    { input: saying({ type: 'input_file', file_url: WEB }, { type: 'input_image', image_url: WEB }) },
  ],
  ['responses', { instructions: saying({ type: 'input_file', file_url: WEB }) }],
  ['responses', { tools: typed('function'), tool_choice: { type: 'mcp', server_label: WEB } }],
  ['chat', { web_search_options: { WEB }, plugins: [WEB], search_parameters: { WEB }, models: [WEB] }],
  ['chat', { messages: saying({ image_url: { url: WEB } }, { type: 'file', file: { file_data: WEB } }) }],
] as const)('%s loses %j', (api, request) => {
  const { body, removed } = confineRequest(api, request);
  expect(JSON.stringify(body)).not.toContain(WEB);
  expect(removed).not.toEqual([]);
});

test('an address is found however deep in a history it stands', () => {
  const wrappers = fc.array(fc.constantFrom('content', 'output', 'source', 'input'), { maxLength: 6 });
  const field = fc.constantFrom('url', 'image_url', 'file_url', 'file_id', 'file_data');
  fc.assert(
    fc.property(wrappers, field, fc.webUrl(), (names, name, url) => {
      const input = names.reduce<unknown>((inner, wrapper) => [{ [wrapper]: inner }], [{ [name]: url }]);
      expect(JSON.stringify(confineRequest('responses', { input }).body)).not.toContain('://');
    }),
  );
});

test("text, attachments given whole, and a tool's own schema and arguments stay as they are", () => {
  const free = fc.dictionary(
    fc.constantFrom('url', 'tools', 'type', 'source'),
    fc.oneof(fc.webUrl(), fc.jsonValue()),
  );
  fc.assert(
    fc.property(free, fc.string(), (any, text) => {
      const request = {
        tools: [{ name: 'fetch', input_schema: any }],
        tool_choice: { type: 'tool', name: 'fetch' },
        messages: saying(
          { type: 'text', text: text + WEB },
          { type: 'tool_use', input: any },
          { type: 'image', source: { type: 'base64', data: 'AAAA' } },
          { type: 'image_url', image_url: { url: PIXEL } },
        ),
      };
      expect(confineRequest('messages', request)).toEqual({ body: request, removed: [] });
    }),
  );
});

test('a stream of chat completions is made to count its tokens', () => {
  const { body } = confineRequest('chat', { stream: true, stream_options: { include_usage: false } });
  expect(body.stream_options).toEqual({ include_usage: true });
});
