import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { createToolAgent, type ModelSettings, parseAgentSpec } from '../index.js';
import { stage } from './play.js';
import type { Json } from './wire-requests.js';

export interface RawRequest {
  index: number;
  path: string;
  headers: IncomingHttpHeaders;
  text: string;
  body: Json;
}

type Answer = (response: ServerResponse, request: RawRequest) => unknown;

/** A local server whose every byte the test writes itself. */
export async function startRawServer(answer: Answer) {
  const requests: RawRequest[] = [];
  const server = createServer(async (incoming, response) => {
    const sent = await text(incoming);
    const { url: path = '', headers } = incoming;
    const request = { index: requests.length, path, headers, text: sent, body: JSON.parse(sent) };
    requests.push(request);
    await answer(response, request);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const { port } = server.address() as AddressInfo;
  return { server, port, url: `http://127.0.0.1:${port}`, requests };
}

/** As `play`, behind a raw server. */
export async function playRaw(spec: string, answer: Answer, settings: ModelSettings = {}) {
  const { url, requests } = await startRawServer(answer);
  const staged = stage();
  const run = async () =>
    (await createToolAgent(parseAgentSpec(spec), { apiBase: url, ...settings })).run(
      staged.episode,
      staged.context,
    );
  return { ...staged, url, requests, run };
}
