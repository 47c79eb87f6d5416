import { isDeepStrictEqual } from 'node:util';
import type { EpisodeContext } from '../episode.js';
import type { Answer } from '../models/ask.js';
import { readTurn, replyEvent } from '../models/history.js';
import type { IdleTurn } from '../models/never-acted.js';
import { objectsIn } from '../models/wire-body.js';
import type { Redactor } from '../redact.js';
import type { JsonObject, ToolCall } from '../toolbox.js';
import type { TraceEvent } from '../trace.js';
import { textOf } from './wire-text.js';

/** A call that the model made, and whose result is not yet in the trace. */
interface OpenCall extends ToolCall {
  /** The id that the agent knows. The trace's may differ, since it is unique. */
  wireId: string;
  madeAt: number;
  /** The harness's own tools are answering it. */
  served?: boolean;
}

export interface AgentTrace {
  /** Records the results that a request brings for the first time. */
  recordResults(request: JsonObject): void;
  /** Gives back the turn if it held no call. */
  recordReply(answer: Answer): IdleTurn | undefined;
  /** For the harness's own tools. A call that the model made is in the trace already, so only its result is added. */
  recordFromTools(event: TraceEvent): void;
}

/** Every request repeats the whole history. This puts each call and each result into the trace once. */
export function createAgentTrace(context: EpisodeContext, redact: Redactor): AgentTrace {
  const usedIds = new Set<string>();
  const open = new Set<OpenCall>();
  const servedAs = new Map<string, OpenCall>();

  return {
    recordResults(request) {
      const results = resultsIn(request);
      for (const call of open) {
        const result = results.findLast(({ id }) => id === call.wireId);
        if (!result || call.served) continue;
        open.delete(call);
        context.record({
          type: 'tool',
          call_id: call.id,
          name: call.name,
          text: redact.content(textOf(result.content)),
          ...(result.failed && { error: 'failed' }),
          ms: Math.round(performance.now() - call.madeAt),
        });
      }
    },

    recordReply(answer) {
      const { text, reasoning, calls } = readTurn(answer, usedIds);
      const wireIds = answer.content.flatMap((part) => (part.type === 'tool-call' ? part.toolCallId : []));
      for (const [index, call] of calls.entries()) {
        open.add({ ...call, wireId: wireIds[index] ?? call.id, madeAt: performance.now() });
      }
      context.record(replyEvent({ text, reasoning, calls }, answer.usage));
      return calls.length === 0 ? { text, reasoning, cutOff: answer.cutOff } : undefined;
    },

    recordFromTools(event) {
      const [asked] = event.type === 'assistant' ? event.calls : [];
      // Agents put the server's name before a tool's, as in mcp__vulntrial__submit.
      const named = [...open].filter(
        ({ name, served }) => asked && !served && `_${name}`.endsWith(`_${asked.name}`),
      );
      const made = named.find(({ input }) => isDeepStrictEqual(input, asked?.arguments)) ?? named[0];
      if (asked && made) {
        made.served = true;
        servedAs.set(asked.id, made);
        return;
      }
      const answered = event.type === 'tool' && servedAs.get(event.call_id);
      if (answered) open.delete(answered);
      context.record(answered ? { ...event, call_id: answered.id } : event);
    },
  };
}

function resultsIn(request: JsonObject): { id: unknown; content: unknown; failed?: boolean }[] {
  const items = objectsIn(request.messages ?? request.input);
  return [...items, ...items.flatMap(({ content }) => objectsIn(content))].flatMap((item) => {
    if (item.type === 'tool_result')
      return { id: item.tool_use_id, content: item.content, failed: item.is_error === true };
    if (item.role === 'tool') return { id: item.tool_call_id, content: item.content };
    return textOf(item.type).endsWith('_output')
      ? { id: item.call_id, content: item.output ?? item.tools }
      : [];
  });
}
