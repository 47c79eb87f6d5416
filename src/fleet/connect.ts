import { Redis } from 'ioredis';
import { errorMessage, InputError, SetupError } from '../errors/index.js';

export interface Connection {
  redis: Redis;
  /** Without a login. */
  address: string;
}

/** Fails at once if nothing answers. A connection that breaks later is made again, and commands wait for it. */
export async function connect(queue: string, onNote: (message: string) => void): Promise<Connection> {
  const url = URL.canParse(queue) ? new URL(queue) : undefined;
  // The text is not shown, as it may hold a password.
  if (!url || !/^rediss?:$/.test(url.protocol) || !/^(\/\d*)?$/.test(url.pathname) || !url.hostname) {
    throw new InputError(
      '--queue: give redis://[USER:PASSWORD@]HOST[:PORT][/DB], or rediss:// for TLS, with the password percent-encoded.',
    );
  }
  const address = `${url.protocol}//${url.host}${url.pathname}`;
  let connected = false;
  let fault: unknown;
  const redis = new Redis(queue, {
    lazyConnect: true,
    maxRetriesPerRequest: null,
    keepAlive: 10_000,
    retryStrategy: (tries) => (connected ? Math.min(100 * tries, 1000) : null),
  });
  redis.setMaxListeners(0).on('error', (error) => {
    fault ??= error;
  });
  try {
    await unlessAborted(
      redis.connect().then(() => redis.ping()),
      AbortSignal.timeout(15_000),
    );
  } catch (error) {
    redis.disconnect();
    // The client's error holds the command that failed, password and all, so it is not kept as a cause.
    throw new SetupError(`cannot use the queue at ${address}: ${errorMessage(fault ?? error)}`);
  }
  connected = true;
  let lost = false;
  redis.on('reconnecting', () => {
    if (!lost) onNote(`The queue at ${address} does not answer. Waiting for it.`);
    lost = true;
  });
  redis.on('ready', () => {
    if (lost) onNote(`The queue at ${address} is back.`);
    lost = false;
  });
  return { redis, address };
}

/** Commands wait for an absent Redis without end; this lets the caller give up. */
export function unlessAborted<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}
