import type { JsonObject } from '../../toolbox.js';
import { objectsIn } from '../wire-body.js';
import { type Assembled, joined, stated, type WireStream } from './wire-stream.js';

/** Google's Gemini API, whose events are each shaped like a whole reply. */
export const GEMINI_STREAM: WireStream = {
  path: /:(streamG|g)enerateContent$/,
  streamingUrl: (url) => url.replace(/:generateContent$/, ':streamGenerateContent?alt=sse'),
  assemble,
};

function assemble(events: JsonObject[]): Assembled {
  const body: JsonObject = {};
  const candidate: JsonObject = {};
  const parts: JsonObject[] = [];
  for (const { candidates, ...rest } of events) {
    Object.assign(body, stated(rest));
    const { content, ...ending } = objectsIn(candidates)[0] ?? {};
    Object.assign(candidate, stated(ending));
    for (const part of objectsIn(objectsIn(content)[0]?.parts)) {
      const last = parts.at(-1);
      if (last && continues(last, part)) Object.assign(last, part, { text: joined(last.text, part.text) });
      else parts.push({ ...part });
    }
  }
  const blocked = objectsIn(body.promptFeedback)[0]?.blockReason;
  return {
    body: { ...body, candidates: [{ ...candidate, content: { role: 'model', parts } }] },
    complete: Boolean(candidate.finishReason || blocked || body.error),
  };
}

/** A signature closes its part, and thought is never joined to the answer. */
function continues(last: JsonObject, part: JsonObject): boolean {
  return 'text' in last && 'text' in part && !last.thoughtSignature && !last.thought === !part.thought;
}
