/** Each is legible on a light and on a dark ground, so a chart is the same in both. */
export const COLORS = {
  blue: '#3f7fd6',
  orange: '#e8912d',
  green: '#2f9e77',
  red: '#d9574a',
  purple: '#9a72d0',
  sky: '#74bfe6',
  yellow: '#d9bd3f',
  pink: '#e08bb6',
  brown: '#a1785a',
  grey: '#8d96a3',
} as const;

export interface Series {
  name: string;
  color: string;
}

/** Colours in turn. Grey is kept for what is only context. */
export function seriesOf(names: readonly string[]): Series[] {
  const colors = Object.values(COLORS).slice(0, -1);
  return names.map((name, index) => ({ name, color: colors[index % colors.length] as string }));
}

/** Without its axis. */
export const SCATTER_HEIGHT = 294;

export interface ScatterPoint {
  label: string;
  kind: 'agent' | 'baseline' | 'published';
  x: number;
  y: number;
  xInterval?: [number, number] | null;
  yInterval?: [number, number] | null;
}

export interface ScatterChart {
  type: 'scatter';
  /** `cost` is logarithmic, with a place at its left for what is free. */
  x: { label: string; scale: 'fraction' | 'cost' };
  yLabel: string;
  /** Those that come first have the first choice of a place for their label. */
  points: ScatterPoint[];
}

export interface IntervalChart {
  type: 'intervals';
  /** For its rows to fill, if they are few, so that it matches a chart beside it. */
  height?: number;
  label: string;
  series: Series[];
  rows: { label: string; marks: { series: number; value: number; interval: [number, number] | null }[] }[];
}

export interface ShareChart {
  type: 'shares';
  unit: string;
  series: Series[];
  rows: { label: string; counts: number[] }[];
}

export interface BarChart {
  type: 'bars';
  label: string;
  series: Series[];
  rows: { label: string; value: number; series: number }[];
}

/** Fractions against a date. A `day` is in ISO 8601. */
export interface TimelineChart {
  type: 'timeline';
  xLabel: string;
  yLabel: string;
  series: Series[];
  points: { label: string; series: number; day: string; value: number }[];
  /** In order of their days. A line joins those of one series. */
  means: { series: number; day: string; value: number; interval: [number, number] | null }[];
}

export type Chart = ScatterChart | TimelineChart | IntervalChart | ShareChart | BarChart;
