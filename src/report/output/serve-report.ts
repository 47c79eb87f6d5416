import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Folder } from '../../document/index.js';
import { errorCode, errorMessage, InputError } from '../../errors/index.js';
import type { ReportOptions } from '../../tracks.js';
import { buildReport } from '../build-report.js';
import { shellHtml } from '../html/shell.js';
import { type Site, siteOf } from '../html/site.js';
import { followFolder, type Source } from '../inputs/sources.js';

const LOOPBACK = '127.0.0.1';
/** Any port, since an SSH tunnel may give it another. A foreign name that resolves to loopback is refused. */
const OWN_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

const HEADERS = {
  'cache-control': 'no-store',
  'x-content-type-options': 'nosniff',
  'cross-origin-resource-policy': 'same-origin',
  'content-security-policy': "frame-ancestors 'none'",
};

export interface ReportServer {
  url: string;
  close(): Promise<void>;
}

interface Edition {
  version: number;
  sources: Source[];
  title: string;
  site: Site;
}

type Reply = [status: number, type: 'text/html' | 'text/plain' | 'application/json', body: string];

/** Serves the report on loopback and follows its folders. No request names a file: routes are looked up in the report. */
export async function serveReport(
  folders: readonly Folder[],
  { port = 0, ...options }: ReportOptions & { port?: number } = {},
): Promise<ReportServer> {
  const followers = await Promise.all(folders.map(followFolder));
  async function nextEdition(last?: Edition): Promise<Edition> {
    const sources = await Promise.all(followers.map((read) => read()));
    if (last?.sources.every(({ content }, index) => content === sources[index]?.content)) return last;
    const { title, chapters } = buildReport(sources, options);
    // By the clock, so that a page left open also notices a server that was started again.
    const version = Math.max(Date.now(), (last?.version ?? 0) + 1);
    return { version, sources, title, site: siteOf(chapters) };
  }
  let edition = await nextEdition();
  let refreshing: Promise<void> | undefined;
  function refresh(): Promise<void> {
    refreshing ??= nextEdition(edition)
      .then((next) => {
        edition = next;
      })
      .finally(() => {
        refreshing = undefined;
      });
    return refreshing;
  }

  async function reply({ method, url = '', headers }: IncomingMessage): Promise<Reply> {
    if (!OWN_HOST.test(headers.host ?? ''))
      return [403, 'text/plain', 'Open this report at its loopback address.'];
    if (method !== 'GET' && method !== 'HEAD') return [405, 'text/plain', 'This report is read-only.'];
    const [path = ''] = url.split('?');
    if (path === '/' || path === '/state') await refresh();
    const { version, title, site } = edition;
    if (path === '/state')
      return [200, 'application/json', JSON.stringify({ version, navigation: site.navigation })];
    const missing = 'These runs have no such page.';
    if (path === '/') return [200, 'text/html', await shellHtml({ title, site, version, missing })];
    const page = path.startsWith('/pages/') ? await site.render(path.slice('/pages/'.length)) : undefined;
    // As plain text: only the page, under its content security policy, is to make markup of it.
    return page === undefined ? [404, 'text/plain', 'No such page.'] : [200, 'text/plain', page];
  }

  const server = createServer(async (request, response) => {
    const [status, type, body] = await reply(request).catch(
      (error): Reply => [500, 'text/plain', errorMessage(error)],
    );
    response.writeHead(status, { ...HEADERS, 'content-type': `${type}; charset=utf-8` }).end(body);
  });
  await once(server.listen(port, LOOPBACK), 'listening').catch((cause: unknown) => {
    const reason = errorCode(cause) === 'EADDRINUSE' ? 'it is in use' : errorMessage(cause);
    throw new InputError(`Cannot serve on port ${port}: ${reason}. Give another --port, or 0 for any.`, {
      cause,
    });
  });
  return {
    url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/`,
    async close() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
