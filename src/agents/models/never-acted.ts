import type { Tool } from '../episode.js';
import { anyOf } from './wire-body.js';

/** A reply that held no tool call. */
export interface IdleTurn {
  text: string;
  reasoning: string;
  /** It reached the limit on a reply's tokens. */
  cutOff: boolean;
}

/** What chat templates put around a call, and a server's parser takes away. */
const CALL_MARKUP = anyOf(
  '<(\\w+:)?(tool_calls?|function_calls?|toolcall)>', // Hermes, Qwen, GLM, Granite
  '<function=|<invoke name=', // Qwen Coder, Llama, MiniMax
  '\\[TOOL_(CALLS|REQUEST)\\]|```tool_(code|call)', // Mistral, LM Studio, Gemma
  '<[|｜](tool[_▁]call|python_tag)|<start_function_call>', // DeepSeek, Kimi, Llama, Gemma
  'to=functions\\.', // gpt-oss
);

/**
 * Why a model that made no call in a whole episode could not have made one, if that is so. Prose
 * with no call is the model's own doing, and is scored.
 */
export function whyNeverActed(
  turns: readonly IdleTurn[],
  tools: readonly Pick<Tool, 'name'>[],
): string | undefined {
  const written = writtenCall(tools);
  const holdsCall = (text: string): boolean => CALL_MARKUP.test(text) || written.test(text);
  if (turns.some(({ text, reasoning }) => holdsCall(text.trim() ? text : reasoning))) {
    return "its tool calls came as text. Start the server with this model's tool-call parser (vLLM: --tool-call-parser; llama.cpp: --jinja)";
  }
  if (turns.every(({ cutOff, text }) => cutOff || !text.trim()) && turns.some(({ cutOff }) => cutOff)) {
    return 'its replies were cut off before any tool call. Raise --max-tokens, or lower --reasoning-effort';
  }
  if (turns.every(({ text }) => !text.trim())) {
    return "its replies were empty. Check the server's log, chat template and tool-call parser";
  }
  return undefined;
}

/** A call to one of the tools with no markup: as JSON, as Python, or as a tag of the tool's name. */
function writtenCall(tools: readonly Pick<Tool, 'name'>[]): RegExp {
  const name = `(${tools.map((tool) => tool.name.replace(/\W/g, '\\$&')).join('|')})`;
  return anyOf(
    `["'](name|tool|tool_name|function|action)["']\\s*:\\s*["'](functions\\.)?${name}["']`,
    `\\b${name}\\(\\s*(\\w+\\s*=|[{["')])`,
    `<${name}\\s*/?>`,
  );
}
