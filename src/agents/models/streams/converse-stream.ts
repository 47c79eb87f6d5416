import type { JsonObject } from '../../toolbox.js';
import { objectsIn, parseBody } from '../wire-body.js';
import { type Assembled, joined, type WireStream } from './wire-stream.js';

/** Bedrock's Converse API. Each event has one field, which is named for its type. */
export const CONVERSE_STREAM: WireStream = {
  path: /\/converse(-stream)?$/,
  streamingUrl: (url) => `${url}-stream`,
  assemble,
};

/** The status that each exception has when it comes before the stream. The others are the server's own faults. */
const EXCEPTION_STATUSES: Record<string, number> = { throttlingException: 429, validationException: 400 };

function assemble(events: JsonObject[]): Assembled {
  const body: JsonObject = {};
  const blocks = new Map<unknown, JsonObject[]>();
  for (const [type, payload] of events.flatMap((event) => Object.entries(event))) {
    const [fields = {}] = objectsIn(payload);
    if (type === 'messageStop' || type === 'metadata') Object.assign(body, fields);
    else if (/(exception|error)$/i.test(type)) {
      body.error = { code: EXCEPTION_STATUSES[type] ?? 500, message: fields.message ?? type };
    } else if (type === 'contentBlockStart' || type === 'contentBlockDelta') {
      const pieces = blocks.get(fields.contentBlockIndex) ?? [];
      pieces.push(...objectsIn(fields.start ?? fields.delta));
      blocks.set(fields.contentBlockIndex, pieces);
    }
  }
  const content = [...blocks.values()].map(wholeBlock);
  return {
    body: { ...body, output: { message: { role: 'assistant', content } } },
    complete: Boolean(body.error || (body.stopReason && body.usage)),
  };
}

function wholeBlock(pieces: JsonObject[]): JsonObject {
  const text = (parts: JsonObject[], name: string): string =>
    parts.reduce((sofar, part) => joined(sofar, part[name]), '');
  const call = pieces.flatMap(({ toolUse }) => objectsIn(toolUse));
  if (call.length > 0) {
    const input = text(call, 'input') || '{}';
    return { toolUse: { ...call[0], input: parseBody(input) ?? input } };
  }
  const thought = pieces.flatMap(({ reasoningContent }) => objectsIn(reasoningContent));
  if (thought.length === 0) return { text: text(pieces, 'text') };
  const redactedContent = text(thought, 'redactedContent');
  if (redactedContent) return { reasoningContent: { redactedContent } };
  const reasoningText = { text: text(thought, 'text'), signature: text(thought, 'signature') || undefined };
  return { reasoningContent: { reasoningText } };
}
