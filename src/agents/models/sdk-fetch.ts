import type { JsonObject } from '../toolbox.js';
import type { PostFields } from './post-streaming.js';

/** The SDK fills these with a placeholder. The endpoint adds the real credentials. */
const KEY_HEADERS = ['authorization', 'x-api-key', 'api-key', 'x-goog-api-key'];

/**
 * What the SDK takes for `fetch`. `finish` changes the finished body, because the SDK drops the options
 * that it does not know. The SDK always gets a whole reply, whether or not it came as a stream.
 */
export function sdkFetch(post: PostFields, finish: (body: JsonObject) => JsonObject): typeof fetch {
  return async (url, init) => {
    const headers = Object.fromEntries(
      [...new Headers(init?.headers)].filter(([name]) => !KEY_HEADERS.includes(name)),
    );
    const request = { url: String(url), headers, signal: init?.signal ?? undefined };
    return new Response(await post(request, finish(JSON.parse(String(init?.body)))));
  };
}
