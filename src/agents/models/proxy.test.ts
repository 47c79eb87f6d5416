import dns from 'node:dns';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { StopRunError } from '../../errors/index.js';
import { play, SUBMIT } from '../testing/play.js';
import { startRawServer } from '../testing/raw-server.js';
import { wireReply } from '../testing/wire-replies.js';

beforeEach(() => {
  for (const name of ['HTTP_PROXY', 'HTTPS_PROXY', 'NO_PROXY']) {
    vi.stubEnv(name, undefined);
    vi.stubEnv(name.toLowerCase(), undefined);
  }
  // Every name leads to this machine, so that no look-up and no request leaves it.
  const { lookup } = dns;
  vi.spyOn(dns, 'lookup').mockImplementation((_, ...rest) => lookup('127.0.0.1', ...rest));
});
afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

async function setUp() {
  const proxy = await startRawServer((response) =>
    response.end(JSON.stringify(wireReply('chat', SUBMIT, 0))),
  );
  const played = await play({ spec: 'compatible:m' }, [SUBMIT], { retries: 0 });
  return { ...played, proxy, named: played.server.url.replace('127.0.0.1', 'model.test') };
}

it.each(['HTTP_PROXY', 'http_proxy'])('goes through %s, with its login', async (name) => {
  const { run, proxy, requests, named } = await setUp();
  vi.stubEnv(name, `me:pass@127.0.0.1:${proxy.port}`);
  await run({ apiBase: named });
  expect(requests).toEqual([]);
  expect(proxy.requests).toMatchObject([
    { path: `${named}/chat/completions`, headers: { 'proxy-authorization': `Basic ${btoa('me:pass')}` } },
  ]);
});

it('asks HTTPS_PROXY for a tunnel, and shows it no key', async () => {
  const { run, proxy, named } = await setUp();
  const tunnels = [];
  proxy.server.on('connect', ({ url, headers }, socket) => {
    tunnels.push([url, headers.authorization]);
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  vi.stubEnv('HTTPS_PROXY', proxy.url);
  vi.stubEnv('COMPATIBLE_API_KEY', 'made-up');
  await expect(run({ apiBase: named.replace('http:', 'https:') })).rejects.toThrow('Proxy response (403)');
  expect(tunnels).toEqual([[new URL(named).host, undefined]]);
});

it('goes straight to this machine, and to what NO_PROXY names', async () => {
  const { run, proxy, requests, server, named } = await setUp();
  vi.stubEnv('HTTP_PROXY', proxy.url);
  await run();
  await run({ apiBase: server.url.replace('127.0.0.1', 'localhost') });
  vi.stubEnv('NO_PROXY', 'other.test,.test');
  await run({ apiBase: named });
  expect([requests.length, proxy.requests.length]).toEqual([3, 0]);
});

it('names a variable that holds no address, without showing it', async () => {
  const { run, named } = await setUp();
  vi.stubEnv('HTTPS_PROXY', 'http://me:secret@');
  const failure = await run({ apiBase: named }).catch((error) => error);
  expect(failure).toBeInstanceOf(StopRunError);
  expect(failure.message).toMatch(/^HTTPS_PROXY is not(?!.*secret)/);
  expect((await run()).stop).toBe('finished');
});
