import type { JsonObject } from '../toolbox.js';
import type { Endpoint } from './endpoint.js';
import { mergeFields } from './merge-fields.js';
import { post } from './post.js';

/** Extra fields go into the finished body, because the SDK drops the options that it does not know. */
export function sdkFetch(
  endpoint: Endpoint,
  extras: (JsonObject | undefined)[],
  amend?: (body: JsonObject) => JsonObject,
): typeof fetch {
  const patches = extras
    .map((fields) => fields ?? {})
    .filter((fields) => Object.values(fields).some((value) => value !== undefined));
  return async (url, init) => {
    const made = String(init?.body);
    const finish = (fields: JsonObject): JsonObject => patches.reduce(mergeFields, amend?.(fields) ?? fields);
    const body = patches.length > 0 || amend ? JSON.stringify(finish(JSON.parse(made))) : made;
    const { authorization: _, 'x-api-key': __, ...headers } = Object.fromEntries(new Headers(init?.headers));
    return new Response(
      await post(endpoint, { url: String(url), body, headers, signal: init?.signal ?? undefined }),
    );
  };
}
