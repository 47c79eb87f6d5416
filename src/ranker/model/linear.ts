import type { Columns } from '../signals/columns.js';

export interface LinearModel {
  bias: number;
  /** For each signal, its usual size and its weight. */
  signals: Record<string, [scale: number, weight: number]>;
}

/** Counts have long tails, so a signal enters by its logarithm. One with no scale is a logarithm already. */
export function damped(value: number, scale: number): number {
  return scale > 0 ? Math.log1p((2 * value) / scale) : value;
}

export const logistic = (score: number): number => 1 / (1 + Math.exp(-score));

export function scoreRows({ bias, signals }: LinearModel, columns: Columns, rows: number): Float64Array {
  const scores = new Float64Array(rows).fill(bias);
  for (const [name, [scale, weight]] of Object.entries(signals)) {
    const column = columns[name];
    if (column === undefined)
      throw new Error(`The ranker's weights need the signal ${name}: train them again`);
    for (let row = 0; row < rows; row++) {
      scores[row] = (scores[row] as number) + weight * damped(column[row] as number, scale);
    }
  }
  return scores;
}
