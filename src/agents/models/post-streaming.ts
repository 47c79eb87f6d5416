import type { JsonObject } from '../toolbox.js';
import type { Endpoint } from './endpoint.js';
import type { PostRequest } from './exchange.js';
import { mergeFields } from './merge-fields.js';
import { ModelFault } from './model-fault.js';
import { post } from './post.js';
import { wireStreamAt } from './streams/wire-streams.js';
import { anyOf } from './wire-body.js';

const STREAM = '\\bstream(ing|_options)?\\b';
const NOT_TAKEN =
  "\\b((not|doesn't|isn't) (yet )?(support|allow|permit|implement)|unsupported|unknown|unrecognized|cannot use|extra_forbidden)";
const NO_STREAMING = anyOf(
  `${STREAM}.{0,80}${NOT_TAKEN}`,
  `${NOT_TAKEN}.{0,80}${STREAM}`,
  'must be verified to stream', // OpenAI
  'not authorized to perform: bedrock:InvokeModelWithResponseStream',
);

export type PostFields = (request: Omit<PostRequest, 'body'>, fields: JsonObject) => Promise<string>;

/**
 * Posts a model's requests, with the user's `own` fields merged in last. It asks for a stream
 * until the server says that it has none, or unless `own` has `stream` as false or null.
 */
export function createStreamingPost(endpoint: Endpoint, own: JsonObject = {}): PostFields {
  const { stream: wish = true, ...others } = own;
  let streams = Boolean(wish);
  return async (request, fields) => {
    const send = (url: string, added: JsonObject = {}): Promise<string> =>
      post(endpoint, { ...request, url, body: JSON.stringify(mergeFields({ ...fields, ...added }, others)) });
    const wire = wireStreamAt(request.url);
    if (!streams || !wire) return send(request.url);
    try {
      return await send(wire.streamingUrl?.(request.url) ?? request.url, wire.fields);
    } catch (error) {
      if (!(error instanceof ModelFault) || error.partialReply || !NO_STREAMING.test(error.message))
        throw error;
      streams = false;
      return send(request.url);
    }
  };
}
