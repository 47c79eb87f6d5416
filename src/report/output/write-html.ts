import { gzipSync } from 'node:zlib';
import { assertReplaceable, type OutputKind, writeAtomic } from '../../host/index.js';
import { formatNumber } from '../../tables/index.js';
import type { Report } from '../build-report.js';
import { html } from '../html/html.js';
import { shellHtml } from '../html/shell.js';
import { siteOf } from '../html/site.js';

const DEFAULT_MAX_MEGABYTES = 25;
/** Trials share their prompts, so they are compressed together; a reader inflates only one pack. */
const PACK_CHARACTERS = 400_000;
/** The default, 6, takes half as long again to save 2%. */
const GZIP_LEVEL = 5;

export const HTML_REPORT: OutputKind = {
  name: 'a report',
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
  for (const route of site.pageRoutes) packs.push(pack([[route, (await site.render(route)) ?? '']]));

  const routes = site.detailRoutes();
  let room = maxMegabytes * 1e6;
  let included = 0;
  while (included < routes.length) {
    const pages: [string, string][] = [];
    for (let size = 0; size < PACK_CHARACTERS && included + pages.length < routes.length; ) {
      const route = routes[included + pages.length] as string;
      const markup = (await site.render(route)) ?? '';
      pages.push([route, markup]);
      size += markup.length;
    }
    const packed = pack(pages);
    room -= packed.length;
    if (room < 0) break;
    packs.push(packed);
    included += pages.length;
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

function pack(pages: [route: string, markup: string][]): string {
  const routes = pages.map(([route]) => route).join(' ');
  const packed = gzipSync(JSON.stringify(pages), { level: GZIP_LEVEL }).toString('base64');
  return html`<script type="application/gzip" data-routes="${routes}">${packed}</script>`.markup;
}
