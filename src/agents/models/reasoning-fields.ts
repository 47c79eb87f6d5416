import type { JSONObject } from '@ai-sdk/provider';
import { isJsonObject, type JsonObject } from '../toolbox.js';
import type { Message } from './model.js';
import { objectsIn } from './wire-body.js';

/** Chat completions has no standard field for reasoning, and a server drops or rejects those of the others. */
const REASONING_FIELD = /^(reasoning|thinking|thought)(_|$)|^extra_content$/;
/** Where an assistant's message keeps them. The SDK's adapters pass over a name that is not theirs. */
const KEPT_UNDER = 'wireReasoning';

/** The reasoning fields of a chat completion, as options for its message in the history. */
export function keepReasoning(reply: unknown): Message['providerOptions'] {
  const [message = {}] = objectsIn(objectsIn(isJsonObject(reply) && reply.choices)[0]?.message);
  // Mistral's reasoning is a part of the content.
  const thinksInContent = objectsIn(message.content).some(({ type }) => type === 'thinking');
  const fields = Object.entries(message).filter(
    ([name, value]) =>
      value !== null && (REASONING_FIELD.test(name) || (name === 'content' && thinksInContent)),
  );
  return fields.length > 0 ? { [KEPT_UNDER]: Object.fromEntries(fields) as JSONObject } : undefined;
}

/** What puts the history's reasoning back into a request's body as it came, if there is any. */
export function reasoningRestorer(prompt: Message[]): ((body: JsonObject) => JsonObject) | undefined {
  const kept = prompt
    .filter(({ role }) => role === 'assistant')
    .map((turn) => turn.providerOptions?.[KEPT_UNDER]);
  if (!kept.some(Boolean)) return undefined;
  return (body) => {
    const turns = objectsIn(body.messages).filter(({ role }) => role === 'assistant');
    for (const [index, turn] of turns.entries()) {
      // The SDK writes all reasoning under this name, whatever its name was.
      delete turn.reasoning_content;
      Object.assign(turn, kept[index]);
    }
    return body;
  };
}
