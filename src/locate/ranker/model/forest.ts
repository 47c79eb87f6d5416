import type { Columns } from '../signals/columns.js';

/** A leaf's value, or a split: the left branch takes values of the signal up to the threshold. */
export type TreeNode = number | [signal: number, threshold: number, left: TreeNode, right: TreeNode];

/** Boosted decision trees, whose leaves add up to a score. */
export interface Forest {
  signals: string[];
  trees: TreeNode[];
}

export function scoreRows({ signals, trees }: Forest, columns: Columns, rows: number): Float64Array {
  const inputs = signals.map((name) => {
    const column = columns[name];
    if (column === undefined)
      throw new Error(`The ranker's weights need the signal ${name}: train them again`);
    return column;
  });
  // Training sees 32-bit values, so a split must too.
  const row = new Float32Array(inputs.length);
  return new Float64Array(rows).map((_, at) => {
    for (let signal = 0; signal < row.length; signal++) row[signal] = inputs[signal]?.[at] as number;
    let score = 0;
    for (let node of trees) {
      while (typeof node !== 'number') node = (row[node[0]] as number) <= node[1] ? node[2] : node[3];
      score += node;
    }
    return score;
  });
}
