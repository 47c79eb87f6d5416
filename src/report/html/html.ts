import { printable } from '../../host/index.js';

/** Markup that needs no escaping. */
export class Html {
  constructor(readonly markup: string) {}
}

export type Content = Html | string | number | false | null | undefined | readonly Content[];

const ENTITIES: Record<string, string> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&quot;',
  "'": '&#39;',
};

/** Anything but tabs, line feeds and the printable ASCII that needs no entity. */
const NEEDS_CARE = /[^\t\n !#-%(-;=?-~]/;

/** Every value is text, in an element or a quoted attribute, unless it is itself `Html`. */
export function html(parts: TemplateStringsArray, ...values: Content[]): Html {
  let markup = parts[0] ?? '';
  for (let index = 0; index < values.length; index++) markup += markupOf(values[index]) + parts[index + 1];
  return new Html(markup);
}

function markupOf(content: Content): string {
  if (typeof content === 'string') return NEEDS_CARE.test(content) ? escaped(content) : content;
  if (typeof content === 'number') return String(content);
  if (!content) return '';
  if (content instanceof Html) return content.markup;
  let markup = '';
  for (const part of content) markup += markupOf(part);
  return markup;
}

function escaped(text: string): string {
  return printable(text).replace(/[&<>"']/g, (sign) => ENTITIES[sign] as string);
}

/** Data for the page's scripts. With no `<` in it, nothing can end its element. */
export function jsonScript(data: unknown): Html {
  return new Html(
    `<script type="application/json">${JSON.stringify(data).replace(/</g, '\\u003c')}</script>`,
  );
}
