import { createWriteStream, existsSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import pLimit from 'p-limit';
import type { Dispatcher } from 'undici';
import { z } from 'zod';
import { errorMessage, InputError } from '../../errors/index.js';
import { cacheDir, sha256, withoutCredentials, withTempDir } from '../../host/index.js';
import { advisorySchema } from '../formats/advisory.js';
import { type FeedEcosystem, OSV_ECOSYSTEMS } from './feed-ecosystems.js';
import { keep, readKept } from './kept-json.js';
import { addRecords, type Records } from './parse-records.js';
import { MALWARE_REPORT, zippedRecords } from './read-database.js';

const OSV_URL = 'https://osv-vulnerabilities.storage.googleapis.com';

/** Past this many changed records, the whole zip is the quicker download. */
const MAX_SINGLE_DOWNLOADS = 500;
const DOWNLOADS_AT_ONCE = 8;
const MAX_DOWNLOAD_BYTES = 2 ** 31 - 1;
const STALL_MS = 60_000;
const INDEX_LINE = /^(\d{4}-[^,]+),(\w[\w.:-]*)$/;

/** By id: when the record was last modified, and what was read from it. */
const copySchema = z.record(
  z.string(),
  z.object({
    modified: z.number(),
    records: z.array(advisorySchema),
    unreadable: z.array(z.object({ id: z.string(), detail: z.string() })),
  }),
);
type Copy = Map<string, z.infer<typeof copySchema>[string]>;

export interface ExportOptions {
  /** The folder that holds one folder for each ecosystem. */
  osvUrl?: string;
  offline?: boolean;
}

/**
 * One ecosystem's records, from our copy of OSV's export. `modified_id.csv` says which records changed,
 * and only those are downloaded. The copy is replaced whole, so a download that breaks leaves it as it was.
 */
export async function readOsvExport(
  ecosystem: FeedEcosystem,
  { osvUrl = OSV_URL, offline }: ExportOptions,
): Promise<Records & { downloaded: number }> {
  const folder = `${osvUrl.replace(/\/+$/, '')}/${OSV_ECOSYSTEMS[ecosystem]}`;
  const file = cacheDir('advisories', sha256(folder));
  if (offline && !existsSync(file)) {
    throw new InputError(
      `OSV's export for ${ecosystem} is not in the cache, and --offline forbids downloads. Give --from with a local copy.`,
    );
  }
  const copy: Copy = new Map(Object.entries((await readKept(file, copySchema)) ?? {}));
  const downloaded = offline ? 0 : await update(copy, folder);
  if (!offline) await keep(file, Object.fromEntries(copy));
  const entries = [...copy.values()];
  return {
    records: entries.flatMap(({ records }) => records),
    unreadable: entries.flatMap(({ unreadable }) => unreadable),
    downloaded,
  };
}

/** Returns the number of records that it downloaded. */
async function update(copy: Copy, folder: string): Promise<number> {
  const { EnvHttpProxyAgent, interceptors, request } = await import('undici');
  const limits = { headersTimeout: STALL_MS, bodyTimeout: STALL_MS, maxResponseSize: MAX_DOWNLOAD_BYTES };
  const agent = new EnvHttpProxyAgent(limits);
  const dispatcher = agent.compose(
    interceptors.redirect({ maxRedirections: 5 }),
    interceptors.retry({ maxRetries: 2 }),
  );
  async function get<Result>(
    name: string,
    read: (body: Dispatcher.ResponseData['body']) => Promise<Result>,
  ): Promise<Result> {
    try {
      const { statusCode, body } = await request(`${folder}/${name}`, { dispatcher });
      if (statusCode === 200) return await read(body);
      await body.dump();
      throw new Error(`HTTP ${statusCode}`);
    } catch (cause) {
      const what = withoutCredentials(`${folder}/${name}`);
      const message = `cannot download ${what}: ${errorMessage(cause)}. Try again, or give --from with a local copy.`;
      throw new Error(message, { cause });
    }
  }

  const fetched = new Set<string>();
  function store(id: string, text: string, modified?: number): void {
    const found: Records = { records: [], unreadable: [] };
    addRecords(found, `${id}.json`, text);
    copy.set(id, { ...found, modified: modified ?? (Date.parse(found.records[0]?.modified ?? '') || 0) });
    fetched.add(id);
  }

  try {
    const index = await get('modified_id.csv', async (body) => parseIndex(await body.text()));
    const stale = (): [string, number][] =>
      [...index].filter(([id, modified]) => (copy.get(id)?.modified ?? -1) < modified);
    if (copy.size === 0 || stale().length > MAX_SINGLE_DOWNLOADS) {
      await withTempDir(async (dir) => {
        const zip = join(dir, 'all.zip');
        await get('all.zip', (body) => pipeline(body, createWriteStream(zip)));
        for await (const { name, text } of zippedRecords(zip, withoutCredentials(`${folder}/all.zip`)))
          store(name.replace(/\.json$/, ''), text);
      });
    }
    // The zip and the index are written at different moments, so the zip too may lack a change.
    await pLimit(DOWNLOADS_AT_ONCE).map(stale(), async ([id, modified]) =>
      store(id, await get(`${id}.json`, (body) => body.text()), modified),
    );
    for (const id of copy.keys()) if (!index.has(id)) copy.delete(id);
    return fetched.size;
  } finally {
    await agent.destroy();
  }
}

/** Each line is a time and an id. */
function parseIndex(text: string): Map<string, number> {
  const index = new Map<string, number>();
  for (const line of text.trim().split(/\r?\n/)) {
    const [, time = '', id] = line.match(INDEX_LINE) ?? [];
    if (id === undefined || Number.isNaN(Date.parse(time)))
      throw new Error('it is not a list of times and ids');
    if (!MALWARE_REPORT.test(id)) index.set(id, Date.parse(time));
  }
  return index;
}
