// A table as plain data. Each of its forms escapes every string, so nothing here is ever markup.

export type Interval = [number, number];
export type Tone = 'good' | 'bad' | 'warn' | 'muted';
export type NumberFormat = 'count' | 'decimal' | 'score' | 'signed' | 'percent' | 'usd';

export interface RichCell {
  /** Shown in place of `value`, which then only sorts and shades. */
  text?: string;
  value?: number | null;
  interval?: Interval | null;
  /** A route within the report. */
  link?: string;
  tags?: string[];
  tone?: Tone;
}
export type Cell = RichCell | string | number | null | undefined;

export interface Column {
  title: string;
  /** Left out for text. */
  format?: NumberFormat;
  help?: string;
  /** For values from 0 to 1: a shaded cell, or a small picture of the interval. */
  look?: 'shade' | 'gauge';
  /** Offers a choice among its values, which a link's query can make. */
  facet?: boolean;
}

export interface Titled {
  title: string;
  caption?: string;
  /** Stands beside its neighbour on a wide screen. */
  half?: boolean;
}

export interface Table extends Titled {
  type: 'table';
  /** Unique in its chapter; it names the CSV file. */
  id: string;
  columns: Column[];
  rows: Cell[][];
}
