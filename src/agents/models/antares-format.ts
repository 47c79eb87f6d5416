import { isJsonObject } from '../toolbox.js';
import type { Message, ModelRequest } from './model.js';
import { parseBody } from './wire-body.js';

export const ANTARES_STOP = ['<|end_of_text|>', '<|start_of_role|>'];

const CALL_TAG = '<tool_call>';
/** Bounds the work on a model that repeats the tag until its tokens run out. */
const MAX_CALL_TAGS = 100;

/** `toolsTemplate` introduces the tools, which take the place of its `{tools}`. */
export function renderAntaresPrompt({ prompt, tools }: ModelRequest, toolsTemplate: string): string {
  const schemas = tools.map(({ name, description, inputSchema }) =>
    spacedJson({ type: 'function', function: { name, description, parameters: inputSchema } }),
  );
  const toolsText = toolsTemplate.trim().replace('{tools}', () => schemas.join('\n'));
  const turns = prompt.map((message) => {
    const content = message.role === 'system' ? `${message.content}\n\n${toolsText}` : contentOf(message);
    const role = message.role === 'tool' ? 'user' : message.role;
    return `<|start_of_role|>${role}<|end_of_role|>${withoutMarkers(content)}<|end_of_text|>`;
  });
  return [...turns, '<|start_of_role|>assistant<|end_of_role|><think>\n'].join('\n');
}

function contentOf(message: Exclude<Message, { role: 'system' }>): string {
  const pieces = message.content.flatMap((part) => {
    if (part.type === 'text') return part.text;
    if (part.type === 'reasoning') return `<think>\n${part.text}\n</think>`;
    if (part.type === 'tool-call') {
      return `${CALL_TAG}\n${spacedJson({ name: part.toolName, arguments: part.input })}\n</tool_call>`;
    }
    if (part.type !== 'tool-result' || !('value' in part.output)) return [];
    return `\n<tool_response>\n${part.output.value}\n</tool_response>`;
  });
  return pieces.join('\n');
}

/** A file that holds one of the format's markers must not end its message or begin another. */
function withoutMarkers(text: string): string {
  return text.replace(/<\|(?=(?:start_of_role|end_of_role|end_of_text)\|>)/g, '< |');
}

/** On one line with a space after each comma and colon, as chat templates write JSON. */
function spacedJson(value: unknown): string {
  return JSON.stringify(value, null, 1).replace(/,\n */g, ', ').replace(/\n */g, '');
}

export interface AntaresCall {
  name: string;
  /** JSON text, which may be broken. */
  arguments: string;
}

export interface AntaresReply {
  reasoning: string;
  text: string;
  call?: AntaresCall;
}

/** The first valid call counts. With none, the first broken one is given, so that the model hears of its mistake. */
export function parseAntaresReply(completion: string): AntaresReply {
  const starts = [...completion.matchAll(/<tool_call>/g)].slice(0, MAX_CALL_TAGS).map(({ index }) => index);
  const after = (start: number): string => completion.slice(start + CALL_TAG.length);
  for (const start of starts) {
    const call = validCall(after(start));
    if (call) return { ...splitThinking(completion.slice(0, start)), call };
  }
  for (const start of starts) {
    const written = after(start).split('</tool_call>', 1)[0]?.trim() ?? '';
    const name = written.match(/"name"\s*:\s*"([^"]+)"/)?.[1];
    if (name) return { ...splitThinking(completion.slice(0, start)), call: { name, arguments: written } };
  }
  return splitThinking(completion);
}

/** The prompt has opened the thinking, so all is reasoning until the closing tag. */
function splitThinking(prose: string): AntaresReply {
  const [reasoning = '', ...rest] = prose.replace(/^\s*<think>/, '').split('</think>');
  return { reasoning: reasoning.trim(), text: rest.join('</think>').trim() };
}

function validCall(text: string): AntaresCall | undefined {
  const call = parseBody(leadingObject(text));
  if (!isJsonObject(call) || typeof call.name !== 'string') return undefined;
  const given = call.arguments ?? {};
  return { name: call.name, arguments: typeof given === 'string' ? given : JSON.stringify(given) };
}

/** Up to the brace that closes the first, since a string inside may hold the closing tag. */
function leadingObject(text: string): string {
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"?|[{}]/gs)) {
    if (token === '{') depth += 1;
    if (token === '}') depth -= 1;
    if (depth <= 0) return text.slice(0, index + 1);
  }
  return text;
}
