import type { PlotOptions } from '@observablehq/plot';
import type { Series } from '../../document/index.js';

export interface Drawing {
  options: PlotOptions & { height: number };
  legend: (Series & { hollow?: boolean })[];
}

export const GRID = { strokeOpacity: 0.12 };

export const ticksAcross = (width: number): number => Math.round(width / 104);

/** Where an axis of fractions ends: scores are often all low, and would crowd at the foot of 0 to 1. */
export function fractionTop(values: readonly number[]): number {
  return Math.min(1, Math.max(0.1, Math.ceil(Math.max(...values) * 10) / 10));
}
