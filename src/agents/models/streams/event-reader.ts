import { createParser } from 'eventsource-parser';
import type { JsonObject } from '../../toolbox.js';
import { objectsIn, parseBody } from '../wire-body.js';
import { DONE } from './wire-stream.js';

export interface ServerEvent {
  event?: string;
  data: string;
}

/** Takes a reply's bytes as they come. */
export interface EventReader {
  /** Empty for a reply that is no stream. */
  events: JsonObject[];
  feed(bytes: Buffer): void;
  /** Takes in a last event that no blank line followed, and gives the text of a reply that is no stream. */
  end(): string;
}

const AWS_EVENT_STREAM = 'application/vnd.amazon.eventstream';

/** A text reply is known by its content, because proxies and stand-ins often state the wrong type. */
export async function openEventReader(
  contentType: string,
  onEvent?: (event: ServerEvent) => void,
): Promise<EventReader> {
  return contentType.startsWith(AWS_EVENT_STREAM) ? awsEventReader() : serverSentEventReader(onEvent);
}

function serverSentEventReader(onEvent?: (event: ServerEvent) => void): EventReader {
  const events: JsonObject[] = [];
  const decoder = new TextDecoder();
  let plainText = '';
  const parser = createParser({
    onEvent({ event, data }) {
      onEvent?.({ event, data });
      const fields = data.trim() === '[DONE]' ? DONE : objectsIn(parseBody(data))[0];
      if (event === 'error' && !fields?.error) events.push({ error: fields ?? data });
      else if (fields) events.push(fields);
      // A reply that lacks a piece must not be scored.
      else if (/^\s*\{/.test(data)) events.push({ error: 'an event of the stream is not valid JSON' });
    },
    // llama.cpp has sent errors on a line that begins with `error:`.
    onError({ field, value = '' }) {
      if (field === 'error') events.push({ error: parseBody(value) ?? value });
    },
  });
  return {
    events,
    feed(bytes) {
      const text = decoder.decode(bytes, { stream: true });
      if (events.length === 0) plainText += text;
      parser.feed(text);
    },
    end() {
      parser.feed('\n\n');
      return plainText;
    },
  };
}

async function awsEventReader(): Promise<EventReader> {
  const { EventStreamCodec } = await import('@smithy/eventstream-codec');
  const toText = (bytes: Uint8Array | string): string => Buffer.from(bytes).toString();
  const codec = new EventStreamCodec(toText, (text) => Buffer.from(text));
  const events: JsonObject[] = [];
  let pending = Buffer.alloc(0);
  return {
    events,
    feed(bytes) {
      pending = Buffer.concat([pending, bytes]);
      // Each frame begins with its own length.
      while (pending.length >= 4 && pending.length >= pending.readUInt32BE()) {
        const { headers, body } = codec.decode(pending.subarray(0, pending.readUInt32BE()));
        pending = pending.subarray(pending.readUInt32BE());
        const type = (headers[':event-type'] ?? headers[':exception-type'])?.value ?? 'error';
        events.push({ [String(type)]: parseBody(toText(body)) });
      }
    },
    end: () => '',
  };
}
