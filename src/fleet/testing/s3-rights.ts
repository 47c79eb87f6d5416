import { once } from 'node:events';
import { createServer, request, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { pipeline } from 'node:stream';

type Action = 'GetObject' | 'PutObject' | 'DeleteObject';
/** For each action, the start of the keys on which it is allowed, after the store's prefix. */
export type Rights = Partial<Record<Action, string>>;

/** As docs/fleet.md gives them. */
export const COORDINATOR_RIGHTS: Rights = { GetObject: '', PutObject: '', DeleteObject: '' };
export const WORKER_RIGHTS: Rights = { GetObject: '', PutObject: 'results/', DeleteObject: '' };

const ACTIONS = { GET: 'GetObject', HEAD: 'GetObject', PUT: 'PutObject', DELETE: 'DeleteObject' };

const deny = (reply: ServerResponse) => reply.writeHead(403).end('<Error><Code>AccessDenied</Code></Error>');

/**
 * Stands before an S3 server, and answers as Amazon's documentation says for a key with these rights and
 * none to list: 403 for what is not allowed, and also for an object that is missing.
 */
export async function withRights(endpoint: string, location: string, rights: Rights) {
  const root = `/${location.slice('s3://'.length)}/`;
  const server = createServer((asked, reply) => {
    const { method = '', url = '', headers } = asked;
    const allowed = rights[ACTIONS[method]];
    if (allowed === undefined || !url.startsWith(root + allowed)) return deny(reply);
    const passed = request(endpoint + url, { method, headers }, (answer) => {
      if (answer.statusCode === 404) return answer.resume().on('end', () => deny(reply));
      pipeline(answer, reply.writeHead(answer.statusCode as number, answer.headers), () => {});
    });
    pipeline(asked, passed, (error) => error && reply.destroy());
    passed.on('error', () => reply.destroy());
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
