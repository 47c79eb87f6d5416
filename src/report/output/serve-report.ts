import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Chapter, Folder } from '../../document/index.js';
import { errorCode, errorMessage, InputError } from '../../errors/index.js';
import type { ReportOptions } from '../../tracks.js';
import type { ServerState } from '../browser/server-state.js';
import { buildReport } from '../build-report.js';
import { shellHtml } from '../html/shell.js';
import { type Site, siteOf } from '../html/site.js';
import { followOnceBegun, type Source } from '../inputs/sources.js';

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
  /** One for each folder, which is missing until its run begins. */
  sources: (Source | undefined)[];
  title: string;
  progress: string;
  site: Site;
}

type Reply = [status: number, type: 'text/html' | 'text/plain' | 'application/json', body: string];

function progressOf(chapters: Chapter[], awaited: string[]): string {
  if (chapters.some(({ unfinished }) => unfinished)) return 'Following the run';
  return awaited.length > 0 ? `Waiting for a run in ${awaited.join(', ')}` : 'The run has finished';
}

/** Serves the report on loopback and follows its folders. No request names a file: routes are looked up in the report. */
export async function serveReport(
  folders: readonly Folder[],
  { port = 0, ...options }: ReportOptions & { port?: number } = {},
): Promise<ReportServer> {
  const followers = folders.map(followOnceBegun);
  async function nextEdition(last?: Edition): Promise<Edition> {
    const sources = await Promise.all(followers.map((read) => read()));
    if (last?.sources.every((source, index) => source?.content === sources[index]?.content)) return last;
    const begun = sources.filter((source) => source !== undefined);
    const awaited = folders.filter((_folder, index) => !sources[index]).map(({ path }) => path);
    const { title, chapters } = buildReport(begun, { ...options, awaitsRuns: awaited.length > 0 });
    // By the clock, so that a page left open also notices a server that was started again.
    const version = Math.max(Date.now(), (last?.version ?? 0) + 1);
    return {
      version,
      sources,
      title,
      progress: progressOf(chapters, awaited),
      site: siteOf(chapters, awaited),
    };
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
    const { version, title, progress, site } = edition;
    const state: ServerState = { version, title, progress, home: site.home, navigation: site.navigation };
    if (path === '/state') return [200, 'application/json', JSON.stringify(state)];
    if (path === '/routes') return [200, 'text/plain', site.detailRoutes().join(' ')];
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
