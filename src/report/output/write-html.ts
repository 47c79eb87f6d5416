import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { assertReplaceable, type OutputKind, writeAtomic } from '../../host/index.js';
import { formatNumber } from '../../tables/index.js';
import type { Report } from '../build-report.js';
import { html } from '../html/html.js';
import { shellHtml } from '../html/shell.js';
import { type Site, siteOf } from '../html/site.js';

const DEFAULT_MAX_MEGABYTES = 25;
/** Trials share their prompts, so they are compressed together; a reader inflates only one pack. */
const PACK_CHARACTERS = 400_000;
/** The default, 6, takes half as long again to save 2%. */
const GZIP_LEVEL = 5;

export const HTML_REPORT: OutputKind = {
  name: 'a report',
  bytes: 2 ** 20,
  recognizes: (text) => /^<!doctype html>/.test(text) && /<a class="brand"[^>]*>vulntrial<\/a>/.test(text),
};

export interface HtmlOptions {
  /** Room for the pages of trials and instances. Tables and charts are always whole. */
  maxMegabytes?: number;
}

export interface WrittenHtml {
  bytes: number;
  trial_pages: number;
  /** Those for which there was no room. */
  trial_pages_left_out: number;
}

/** One file that opens from disk and makes no request. */
export async function writeHtml(
  { title, chapters }: Report,
  path: string,
  { maxMegabytes = DEFAULT_MAX_MEGABYTES }: HtmlOptions = {},
): Promise<WrittenHtml> {
  await assertReplaceable(path, HTML_REPORT);
  const site = siteOf(chapters);
  const packs: string[] = [];
  for await (const { markup } of packsOf(site, site.pageRoutes, 0)) packs.push(markup);

  const routes = site.detailRoutes();
  let room = maxMegabytes * 1e6;
  let included = 0;
  for await (const { markup, pages } of packsOf(site, routes, PACK_CHARACTERS)) {
    room -= markup.length;
    if (room < 0) break;
    packs.push(markup);
    included += pages;
  }

  const missing =
    included < routes.length
      ? `This file had room for ${formatNumber(included)} of ${formatNumber(routes.length)} trial pages. “vulntrial view” on the run folder shows them all.`
      : 'This report has no page at that address.';
  const page = await shellHtml({ title, site, missing, packs: packs.join('\n') });
  await writeAtomic(path, page);
  return {
    bytes: Buffer.byteLength(page),
    trial_pages: included,
    trial_pages_left_out: routes.length - included,
  };
}

interface Pack {
  markup: string;
  pages: number;
}

/** Each pack ends with the page that brings it to `characters`. It is compressed while the next is rendered. */
async function* packsOf(site: Site, routes: string[], characters: number): AsyncGenerator<Pack> {
  let previous: Promise<Pack> | undefined;
  let pages: [string, string][] = [];
  let size = 0;
  for (const [index, route] of routes.entries()) {
    const markup = (await site.render(route)) ?? '';
    pages.push([route, markup]);
    size += markup.length;
    if (size < characters && index < routes.length - 1) continue;
    if (previous) yield previous;
    previous = pack(pages);
    [pages, size] = [[], 0];
  }
  if (previous) yield previous;
}

async function pack(pages: [route: string, markup: string][]): Promise<Pack> {
  const routes = pages.map(([route]) => route).join(' ');
  // The compressor's thread waits for this one after each chunk, so a chunk has room for a whole pack.
  const options = { level: GZIP_LEVEL, chunkSize: PACK_CHARACTERS };
  const packed = (await promisify(gzip)(JSON.stringify(pages), options)).toString('base64');
  const { markup } = html`<script type="application/gzip" data-routes="${routes}">${packed}</script>`;
  return { markup, pages: pages.length };
}
