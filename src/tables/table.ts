// A table as plain data. Each of its forms escapes every string, so nothing here is ever markup.

export type Interval = [number, number];
export type Tone = 'good' | 'bad' | 'warn' | 'muted';
/** A `share` is a percentage with two decimals, for the small parts of a large dataset. */
export type NumberFormat = 'count' | 'decimal' | 'score' | 'signed' | 'percent' | 'share' | 'usd';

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

/** A table's content without its heading, which is all that the text forms show. */
export interface Grid {
  columns: Column[];
  rows: Cell[][];
}

export interface Table extends Titled, Grid {
  type: 'table';
  /** The id is unique in its chapter, and names the CSV file. */
  id: string;
}
