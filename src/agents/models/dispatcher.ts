import type { Dispatcher } from 'undici';
import { SetupError } from '../../errors/index.js';
import { isLoopback } from '../api-base.js';

/** A long reply takes a few hundred bytes a token when it is streamed. */
const MAX_REPLY_BYTES = 128 * 2 ** 20;
/** The caller's limit on silence is the only time limit. */
const LIMITS = { connectTimeout: 0, headersTimeout: 0, bodyTimeout: 0, maxResponseSize: MAX_REPLY_BYTES };

const dispatchers = new Map<string, Dispatcher>();

/** The way to a server: through the proxy that the environment names, unless the server is on this machine. */
export async function dispatcherFor(url: URL): Promise<Dispatcher> {
  // Commands that call no model do not pay for loading undici.
  const { EnvHttpProxyAgent } = await import('undici');
  const proxies = isLoopback(url)
    ? { httpProxy: '', httpsProxy: '' }
    : { httpProxy: proxyAddress('HTTP_PROXY'), httpsProxy: proxyAddress('HTTPS_PROXY') };
  const route = JSON.stringify(proxies);
  // Proxies often allow a tunnel only to port 443, so plain HTTP is passed on without one.
  const dispatcher =
    dispatchers.get(route) ?? new EnvHttpProxyAgent({ ...LIMITS, ...proxies, proxyTunnel: false });
  dispatchers.set(route, dispatcher);
  return dispatcher;
}

/** As in curl, the lower-case name goes first and the scheme may be left out. */
function proxyAddress(variable: string): string {
  const text = (process.env[variable.toLowerCase()] || process.env[variable] || '').trim();
  if (!text) return '';
  const address = text.includes('://') ? text : `http://${text}`;
  if (URL.canParse(address) && /^(https?|socks5?):/i.test(address)) return address;
  // The text is not shown, as it may hold a password.
  throw new SetupError(`${variable} is not a proxy's address. Write it as http://HOST:PORT, or unset it.`);
}
