import { setTimeout as sleep } from 'node:timers/promises';
import { AwsClient } from 'aws4fetch';
import { errorMessage, InputError, SetupError } from '../../errors/index.js';
import { sha256 } from '../../host/index.js';
import type { Store } from './store.js';

const RETRY_WAITS_MS = [200, 1000, 4000];
const REQUEST_TIMEOUT_MS = 300_000;

/** Credentials come from these variables alone: no file is read, and no metadata service is asked. */
export function s3Store(location: string, env: Record<string, string | undefined>): Store {
  const [, bucket, prefix = ''] = location.match(/^s3:\/\/([\w.-]+)((?:\/+[\w.=-]+)*)\/*$/) ?? [];
  if (bucket === undefined || prefix.split('/').includes('..')) {
    throw new InputError(
      '--store: write s3://BUCKET/PREFIX. The key goes in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.',
    );
  }
  const name = `s3://${bucket}${prefix}`;
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = env;
  if (!accessKeyId || !secretAccessKey)
    throw new SetupError(`${name} needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY in the environment.`);
  const region = env.AWS_REGION || env.AWS_DEFAULT_REGION || 'us-east-1';
  const endpoint = endpointOf(
    env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL || `https://s3.${region}.amazonaws.com`,
  );
  const sessionToken = env.AWS_SESSION_TOKEN || undefined;
  const client = new AwsClient({ accessKeyId, secretAccessKey, sessionToken, region, service: 's3' });

  async function exchange(method: string, key: string, content?: Buffer): Promise<[number, Buffer]> {
    const request = await client.sign(`${endpoint}/${bucket}${prefix.replace(/\/+/g, '/')}/${key}`, {
      method,
      body: content as BodyInit | undefined,
      headers: { 'x-amz-content-sha256': sha256(content ?? '') },
    });
    const reply = await fetch(request, {
      redirect: 'manual',
      signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
    });
    if (reply.status >= 500 || reply.status === 429) {
      await reply.body?.cancel();
      throw new Error(`HTTP ${reply.status}`);
    }
    return [reply.status, Buffer.from(await reply.arrayBuffer())];
  }

  async function send(method: string, key: string, content?: Buffer): Promise<Buffer | undefined> {
    let attempt = exchange(method, key, content);
    for (const waitMs of RETRY_WAITS_MS)
      attempt = attempt.catch(() => sleep(waitMs).then(() => exchange(method, key, content)));
    const [status, body] = await attempt.catch((error: Error) => {
      throw new Error(`${name} at ${endpoint} does not answer: ${errorMessage(error.cause ?? error)}`);
    });
    if (status < 300) return body;
    if (status === 404 && method !== 'PUT') return undefined;
    const code = body.toString().match(/<Code>(\w+)<\/Code>/)?.[1] ?? `HTTP ${status}`;
    // Without the right to list, S3 answers for a missing key as for a forbidden one. A HEAD has no code.
    if (status === 403 && (method === 'HEAD' || (method === 'GET' && code === 'AccessDenied')))
      return undefined;
    throw new SetupError(
      `${name} at ${endpoint} refuses: ${code}. Check the bucket, the key's rights and AWS_REGION.`,
    );
  }

  return {
    name,
    put: async (key, content) => void (await send('PUT', key, content)),
    get: (key) => send('GET', key),
    has: async (key) => (await send('HEAD', key)) !== undefined,
    remove: async (key) => void (await send('DELETE', key)),
  };
}

function endpointOf(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password)
    throw new InputError('AWS_ENDPOINT_URL must be an http or https URL with no login in it.');
  return url.origin + url.pathname.replace(/\/+$/, '');
}
