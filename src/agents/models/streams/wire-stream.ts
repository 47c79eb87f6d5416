import type { JsonObject } from '../../toolbox.js';

/** A streamed reply, put together into the body that the same API gives when it does not stream. */
export interface Assembled {
  body: JsonObject;
  /** The events reached the reply's end, or an error that ends it. */
  complete: boolean;
}

/** How one API streams. */
export interface WireStream {
  /** Matches the path of a request to this API, whether it streams or not. */
  path: RegExp;
  /** Added to a request's body to ask for a stream. */
  fields?: JsonObject;
  /** For an API that streams at another address. */
  streamingUrl?(url: string): string;
  assemble(events: JsonObject[]): Assembled;
}

/** Stands for `data: [DONE]` among the events. */
export const DONE: JsonObject = Object.freeze({});

/** Text so far with one more piece, where either may be missing. */
export function joined(text: unknown, piece: unknown): string {
  return [text, piece].filter((each) => typeof each === 'string').join('');
}

/** The fields that say something. Streams repeat the others as null in every event. */
export function stated(fields: JsonObject = {}): JsonObject {
  return Object.fromEntries(
    Object.entries(fields).filter(([, value]) => value !== null && value !== undefined),
  );
}
