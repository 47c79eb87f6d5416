import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { withTempDir } from '../dist/host/index.js';

const SCRIPT = fileURLToPath(new URL('fit_forest.py', import.meta.url));

/** Each list is one case: `{columns, labels, weight, start?}`. `settings` are LightGBM's. */
export function fitForest({ lists, signals, settings, python }) {
  const sizes = lists.map(({ labels }) => labels.length);
  const width = 3 + signals.length;
  const matrix = new Float32Array(width * sizes.reduce((total, size) => total + size, 0));
  let at = 0;
  for (const { columns, labels, weight, start } of lists) {
    const inputs = signals.map((name) => columns[name]);
    for (let row = 0; row < labels.length; row++) {
      matrix[at++] = labels[row];
      matrix[at++] = weight;
      matrix[at++] = start?.[row] ?? 0;
      for (const column of inputs) matrix[at++] = column[row];
    }
  }
  return withTempDir(async (dir) => {
    const path = join(dir, 'matrix');
    writeFileSync(path, matrix);
    const input = JSON.stringify({ matrix: path, signals, sizes, settings });
    return { signals, trees: JSON.parse(execFileSync(python, [SCRIPT], { input, maxBuffer: 2 ** 28 })) };
  });
}
