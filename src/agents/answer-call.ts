import type { EpisodeContext, Tool, ToolReply } from './episode.js';
import type { Redactor } from './redact.js';
import { callTool, type ToolCall } from './toolbox.js';

/** Runs one call and records its reply. A key that a tool came across reaches neither the agent nor the trace. */
export async function answerCall(
  tools: Tool[],
  call: ToolCall,
  context: EpisodeContext,
  redact: Redactor,
): Promise<ToolReply & { ms: number }> {
  context.signal.throwIfAborted();
  const started = performance.now();
  const reply = await callTool(tools, call);
  const ms = performance.now() - started;
  // Servers refuse JSON with half of a character, which cutting a long output can leave.
  const text = redact.content(reply.text).replace(/\p{Cs}/gu, '\ufffd');
  context.record({
    type: 'tool',
    call_id: call.id,
    name: call.name,
    text,
    ...(reply.error && { error: reply.error }),
    ms: Math.round(ms),
  });
  return { ...reply, text, ms };
}
