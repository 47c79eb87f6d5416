import type { TraceEvent } from '../../agents/index.js';
import { counted } from '../../host/index.js';
import { formatNumber, spaced } from '../../tables/index.js';
import { type Html, html } from './html.js';

/** The most that a command may return. A longer text is shown by its start and its end. */
const MAX_TEXT = 200_000;

type EventOf<Type> = Extract<TraceEvent, { type: Type }>;

export function textHtml(text: string): Html {
  const shown = text.length > MAX_TEXT ? endsOf(text) : text;
  // HTML drops a newline that follows <pre>, so it gets one that is not the text's.
  return html`<pre tabindex="0">\n${shown.trimEnd() || '(empty)'}</pre>`;
}

function endsOf(text: string): string {
  const cut = `\n… ${formatNumber(text.length - MAX_TEXT)} characters are left out here …\n`;
  return text.slice(0, MAX_TEXT / 2) + cut + text.slice(-MAX_TEXT / 2);
}

export function traceHtml(events: readonly TraceEvent[]): Html {
  if (events.length === 0) return html``;
  const answered = new Set<TraceEvent>();
  let turns = 0;
  const steps = events.map((event, index) => {
    if (event.type === 'assistant')
      return step('turn', `Turn ${++turns}`, turnHtml(event, repliesAfter(index)));
    if (event.type === 'tool') return !answered.has(event) && step('reply', event.name, replyHtml(event));
    if (event.type === 'note') return step('remark', 'Harness', html`<p>${event.text}</p>`);
    const summary = `${event.type === 'system' ? 'System prompt' : 'Message'}, ${counted(event.text.length, 'character')}`;
    const open = event.type === 'user' && event.text.length < 2000 && html` open`;
    return step(
      'prompt',
      event.type === 'system' ? 'System' : 'User',
      html`<details${open}><summary>${summary}</summary>${textHtml(event.text)}</details>`,
    );
  });

  /** Takes a call's reply from its own turn, since some servers use an id again in the next. */
  function repliesAfter(index: number): (callId: string) => EventOf<'tool'> | undefined {
    return (callId) => {
      for (let at = index + 1; at < events.length && events[at]?.type !== 'assistant'; at++) {
        const event = events[at];
        if (event?.type !== 'tool' || event.call_id !== callId || answered.has(event)) continue;
        answered.add(event);
        return event;
      }
      return undefined;
    };
  }
  return html`<section><h2>Trace</h2><ol class="trace">${steps}</ol></section>`;
}

function step(kind: string, label: string, body: Html): Html {
  return html`<li class="${kind}"><h3>${label}</h3><div>${body}</div></li>`;
}

function turnHtml(
  { reasoning, text, calls, usage }: EventOf<'assistant'>,
  replyTo: (callId: string) => EventOf<'tool'> | undefined,
): Html {
  const callsHtml = calls.map((call) => {
    const reply = replyTo(call.id);
    return html`<div class="call"><div class="request"><b>${call.name}</b>${argumentsHtml(call.arguments)}</div>${reply && replyHtml(reply)}</div>`;
  });
  return html`${reasoning && html`<details><summary>Reasoning</summary>${textHtml(reasoning)}</details>`}
${text.trim() && html`<div class="said">${textHtml(text)}</div>`}${callsHtml}
${usage?.input_tokens ? html`<p class="small">${formatNumber(usage.input_tokens)} tokens in, ${formatNumber(usage.output_tokens)} out</p>` : ''}`;
}

/** A command or a file's content reads better as it is than as a JSON string. */
function argumentsHtml(given: unknown): Html {
  const fields = typeof given === 'object' && given !== null ? Object.entries(given) : [['', given ?? '']];
  const lines = fields.map(([name, value]) => {
    const text = typeof value === 'string' ? value : JSON.stringify(value);
    if (name === 'command') return `$ ${text}`;
    return name ? `${name}:${text.includes('\n') ? '\n' : ' '}${text}` : text;
  });
  return lines.join('') ? textHtml(lines.join('\n')) : html``;
}

function replyHtml({ text, error }: EventOf<'tool'>): Html {
  return html`<div class="result">${error && html`<span class="status bad">${spaced(error)}</span>`}${textHtml(text)}</div>`;
}
