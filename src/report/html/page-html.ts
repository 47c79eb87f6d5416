import type { Chapter, Detail, DetailBlock, Listing, Page } from '../../document/index.js';
import { formatNumber, richCell } from '../../tables/index.js';
import { drawFigure } from '../charts/draw-chart.js';
import { type Content, type Html, html } from './html.js';
import { cellContent, tableHtml } from './table-html.js';
import { textHtml, traceHtml } from './trace-html.js';

const MAX_LISTING_LINES = 5000;

export function navigationHtml(chapters: readonly Chapter[]): Html {
  return html`${chapters.map(({ id, title, pages }) => {
    const links = pages.map((page) => html`<li><a href="#/${id}/${page.id}">${page.title}</a></li>`);
    return html`<div><h2><a href="#/${id}/${pages[0]?.id}">${title}</a></h2><ul>${links}</ul></div>`;
  })}`;
}

export function pageHtml(chapter: Chapter, page: Page): Html {
  const blocks = page.blocks().map((block) => blockHtml(block, page.title));
  return html`<header><p class="eyebrow">${chapter.title}</p><h1 tabindex="-1">${page.title}</h1>
<ul class="context">${chapter.context.map((fact) => html`<li>${fact}</li>`)}</ul></header><div class="blocks">${blocks}</div>`;
}

export function detailHtml(chapter: Chapter, { title, verdict, blocks }: Detail): Html {
  return html`<header><p class="eyebrow"><a href="#/${chapter.id}/${chapter.pages[0]?.id}">${chapter.title}</a></p>
<div class="headline"><h1 tabindex="-1">${title}</h1><span class="status ${verdict.tone}">${verdict.text}</span></div></header>
<div class="blocks">${blocks.map((block) => blockHtml(block, title))}</div>`;
}

export function messageHtml(title: string, text: string): Html {
  return html`<header><h1 tabindex="-1">${title}</h1></header><p class="note warn">${text}</p>`;
}

function blockHtml(block: DetailBlock, pageTitle: string): Html {
  if (block.type === 'note') return html`<p class="note ${block.tone}">${block.text}</p>`;
  if (block.type === 'trace') return traceHtml(block.events);
  if (block.type === 'facts') {
    const stated = block.facts.filter(([, value]) => value || value === 0);
    return html`<dl class="facts">${stated.map(([label, value]) => html`<div><dt>${label}</dt><dd>${cellContent(richCell(value), {})}</dd></div>`)}</dl>`;
  }
  const section = (body: Content, after?: Content): Html =>
    html`<section class="${(block.type === 'figure' || block.half) && 'half'}">${block.title !== pageTitle && html`<h2>${block.title}</h2>`}${body}${block.caption && html`<p class="caption">${block.caption}</p>`}${after}</section>`;
  switch (block.type) {
    case 'table':
      return section(tableHtml(block));
    case 'text':
      return section(html`<div class="panel">${textHtml(block.text)}</div>`);
    case 'listing':
      return section(listingHtml(block));
    case 'figure':
      return section(
        html`<figure>${drawFigure(block, 'page')}${drawFigure(block, 'phone')}</figure>`,
        block.data &&
          html`<details id="data-${block.id}"><summary>Table</summary>${tableHtml(block.data)}</details>`,
      );
  }
}

function listingHtml({ title, lines }: Listing): Html {
  const rows = lines
    .slice(0, MAX_LISTING_LINES)
    .map(
      ({ gutter, text, mark }) =>
        html`<tr class="${mark}">${gutter.map((cell) => html`<td class="gutter">${cell}</td>`)}<td>${text}</td></tr>`,
    );
  const rest = lines.length - rows.length;
  return html`<div class="panel scroll" role="region" tabindex="0" aria-label="${title}"><table class="listing">${rows}</table></div>
${rest > 0 && html`<p class="caption">${formatNumber(rest)} more lines are in the run folder.</p>`}`;
}
