import type { TraceEvent } from '../agents/index.js';
import type { Cell, Table, Titled, Tone } from '../tables/index.js';
import type { Chart } from './chart.js';

// A report as plain data. Each track fills it in; HTML, Markdown, CSV and the terminal are made from it,
// and each of those escapes every string, so nothing here is ever markup.

export interface Figure extends Omit<Titled, 'half'> {
  type: 'figure';
  id: string;
  chart: Chart;
  /** The figures behind the chart, unless a table on the page has them. */
  data?: Table;
}

export interface Note {
  type: 'note';
  text: string;
  tone?: Tone;
}

export const note = (text: string, tone?: Tone): Note => ({ type: 'note', text, tone });

export type Block = Table | Figure | Note;

export interface Listing extends Titled {
  type: 'listing';
  lines: { gutter: string[]; text: string; mark?: 'added' | 'removed' | 'heading' | 'disputed' }[];
}

export type DetailBlock =
  | Block
  | Listing
  | { type: 'facts'; facts: [label: string, value: Cell][] }
  | (Titled & { type: 'text'; text: string })
  | { type: 'trace'; events: TraceEvent[] };

/** The page of one trial or one audited instance. */
export interface Detail {
  title: string;
  verdict: { text: string; tone: Tone };
  blocks: DetailBlock[];
}

export interface Page {
  id: string;
  title: string;
  /** It is called only when the page is wanted, so the leaderboard does not wait for the regression. */
  blocks(): Block[];
}

/** Results that may be ranked together. */
export interface Chapter {
  id: string;
  title: string;
  /** The counts and protocol that every figure in it rests on. */
  context: string[];
  /** Whether some planned trial has not run yet. */
  unfinished?: boolean;
  pages: Page[];
  /** The pages of trials and instances, by their routes. */
  details: Map<string, () => Promise<Detail>>;
}
