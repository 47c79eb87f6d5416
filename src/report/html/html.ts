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

/** Every value is text, in an element or a quoted attribute, unless it is itself `Html`. */
export function html(parts: TemplateStringsArray, ...values: Content[]): Html {
  return new Html(parts.reduce((markup, part, index) => markup + markupOf(values[index - 1]) + part));
}

function markupOf(content: Content): string {
  if (typeof content === 'string')
    return printable(content).replace(/[&<>"']/g, (sign) => ENTITIES[sign] as string);
  if (typeof content === 'number') return String(content);
  if (!content) return '';
  return content instanceof Html ? content.markup : content.map(markupOf).join('');
}

/** Data for the page's scripts. With no `<` in it, nothing can end its element. */
export function jsonScript(data: unknown): Html {
  return new Html(
    `<script type="application/json">${JSON.stringify(data).replaceAll('<', '\\u003c')}</script>`,
  );
}
